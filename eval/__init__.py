"""The harness, in four parts: `scoring`, `experiments`, `analysis` and `viewer`.

`conformance` checks a user's own classes. `players`, `referential`, `worldmodel` and `runs` hold no
code: they give the public names of `scoring` and `experiments`.
"""
