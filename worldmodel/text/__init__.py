"""Theories in plain English. Each module writes one kind of phrase, and reads it back."""
