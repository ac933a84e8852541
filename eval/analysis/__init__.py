"""Read an emergent code: measures of a language, of a pair that speaks one, and of people's."""
