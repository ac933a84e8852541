"""A speaker and an executor that are two copies of a language model, each with its own adapters."""

ADAPTERS = "adapters.safetensors"
"""In a run folder: the last finite adapters of both agents, and all else that resuming needs."""
