"""A small world model whose laws are composed from a few views, aspects and effects."""
