"""Analyses of an emergent code: of a language, of a pair that speaks one, and of people's."""
