"""Architectures. Each gives a `Perception` for the speaker and an `ExecutorNetwork`."""
