"""The network designs. Each has a `Perception` for the speaker, and an `ExecutorNetwork`."""
