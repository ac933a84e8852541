"""One module for each command, whose `main` parses options and calls the harness."""
