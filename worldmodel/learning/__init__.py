"""Finding the shortest laws for the steps that have been seen."""
