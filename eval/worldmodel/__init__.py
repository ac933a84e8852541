"""Score a world model online: `lives` makes the steps, and `scoring` scores them."""
