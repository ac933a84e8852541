"""Wrappers that give RuleGym's environments the spaces that other libraries expect."""

from .actions import ActionMenu, EntityClicks, KeysOnly
from .observations import OneHotObservation, RgbObservation

__all__ = ["ActionMenu", "EntityClicks", "KeysOnly", "OneHotObservation", "RgbObservation"]
