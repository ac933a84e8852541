"""Turning observations into boards, and back."""
