"""A theory at work: the states of a world, and the steps that its laws expect."""
