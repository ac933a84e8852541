"""Symbolic descent: abduce transforms, search for selectors, revise and condense."""
