"""The harness, which scores agents, keeps their results, and shows them.

`players`, `worldmodel` and `referential` each score one kind of agent. They open games through
`worlds`, and keep their results in `runs`. `analysis`, `experiments`, `benchmarks` and `viewer`
build on them, and `conformance` checks a user's own classes.
"""
