"""The `local` baseline: laws about a cell's surroundings, which hold in all four directions.

A grid is (rows, columns, layers), with 0 for nothing. A *kind* is a value in a layer. A *view* is
the set of kinds at some place, seen from a cell while facing one way. A *law* is a conjunction of
"this view has that kind" and "this view lacks that kind". It has one of two effects: a layer's
thing moves one cell forward, or a layer of the cell takes a value. In a step, moves repeat in
ticks until nothing moves, and then values change once.

`views` computes the views, `routes` works out how things moved between two grids, `laws` fits
laws to examples, and `model` joins them.
"""

from .model import LocalLaws

__all__ = ["LocalLaws"]
