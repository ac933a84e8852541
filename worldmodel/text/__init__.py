"""Theories in English."""
