"""The viewer's colours."""

type Colour = tuple[int, int, int]

BACKGROUND: Colour = (17, 20, 28)
CARD: Colour = (29, 34, 46)
RAISED: Colour = (48, 56, 75)
TEXT: Colour = (226, 231, 240)
MUTED: Colour = (139, 149, 171)
ACCENT: Colour = (110, 178, 255)
GOOD: Colour = (104, 214, 150)
BAD: Colour = (255, 104, 112)
NOTICE: Colour = (255, 203, 107)
SHADE: Colour = (39, 68, 58)
"""What lies under a curve."""
