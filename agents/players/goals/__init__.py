"""Goals: their forms, the guesses made before any win, and what a win teaches."""
