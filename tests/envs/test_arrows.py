from rulegym.envs.arrows import arrows_by_name


def test_arrows_are_found_by_direction_or_by_compass():
    names = "NOOP", "UP", "UPLEFT", "move_west", "go south", "pickup", "turn right", "north"
    assert arrows_by_name(names) == {"up": 1, "left": 3, "down": 4}
