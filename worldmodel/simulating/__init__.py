"""Laws that are compiled for one board, and run on packed states for search."""
