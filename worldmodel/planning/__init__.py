"""Looks ahead inside the compiled simulator, to find what each action is worth."""
