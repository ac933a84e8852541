"""A speaker and an executor that are two copies of a language model, each with its own adapters."""
