"""Running laws on a board, in compiled code."""
