import pytest
from viewer_driving import Driver

from rulegym.envs.arc3.actions import encode
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.games import BUNDLED
from rulegym.envs.arc3.recorder import Record


@pytest.fixture
def drive():
    """Open a screen in a window, which is closed after the test."""
    drivers = []

    def open_window(screen):
        drivers.append(Driver(screen))
        drivers[-1].settle()
        return drivers[-1]

    yield open_window
    for driver in drivers:
        driver.close()


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """The first two levels of pucks, which has animations and clicks."""
    path, game = tmp_path_factory.mktemp("viewer") / "pucks.jsonl", BUNDLED["pucks"](seed=0)
    with Record(ArcAgi3Env("pucks"), path) as env:
        env.reset(seed=0)
        for action in game.solution(0) + game.solution(1):
            env.step(encode(action))
    return path
