"""Wrappers that disguise or limit a game, or give it the spaces that other libraries expect."""

from .actions import ActionMenu, EntityClicks, KeysOnly
from .disguise import Disguise, Guise
from .lives import LimitLives
from .observations import OneHotObservation, RgbObservation

__all__ = [
    "ActionMenu",
    "Disguise",
    "EntityClicks",
    "Guise",
    "KeysOnly",
    "LimitLives",
    "OneHotObservation",
    "RgbObservation",
]
