"""Stable-Baselines3 policies as players and speakers. This needs the `neural` extra."""

from ...envs.errors import require_extra

require_extra("neural", "torch", "stable_baselines3", "sb3_contrib", "safetensors")
