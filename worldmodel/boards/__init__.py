"""Boards: a backdrop, and the things that stand on it."""
