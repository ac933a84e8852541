"""Screens for playing and replaying ARC-AGI-3 games."""
