"""The interactive viewer. A `Screen` draws itself on a `Canvas`: a window, a terminal or a film."""
