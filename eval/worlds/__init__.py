"""Choose the games that a command plays, and open each with a time limit on its own code."""
