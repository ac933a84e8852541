"""The symbolic pair, which finds a program that fits the demonstrations and spells it."""

from .pair import SearchExecutor, SearchPair, SearchSpeaker

__all__ = ["SearchExecutor", "SearchPair", "SearchSpeaker"]
