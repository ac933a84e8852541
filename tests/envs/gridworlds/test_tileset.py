from contextlib import closing

import numpy as np
import pytest
from PIL import Image
from puzzlescript_games import RIGHT, use_corridors

from rulegym.envs.arc3.recorder import Record
from rulegym.envs.errors import InputError
from rulegym.envs.games import read_steps
from rulegym.envs.gridworlds import World
from rulegym.envs.gridworlds.tileset import CHEQUERS, Tileset


def test_a_recording_keeps_each_tile_once_and_is_filmed_in_them(monkeypatch, tmp_path, rulegym):
    use_corridors(monkeypatch)
    world, path = World("RuleGym/PuzzleScript-v0").open(), tmp_path / "life.jsonl"
    with closing(Record(world, path)) as env:
        env.reset(seed=0)
        for _ in range(4):
            env.step(RIGHT)
    *_, last = steps = list(read_steps(path))
    assert (last, path.read_text().count('"tiles"')) == (world.last_step, 1)
    assert all(np.array_equal(last.tiles.draw(s.frame), world.draw(s.frame)) for s in steps)
    assert np.array_equal(last.tiles.draw(np.array([[[7, 7]]]))[0, :2], CHEQUERS)
    assert rulegym("replay", path, "--out", "life.gif").status == 0
    with Image.open("life.gif") as film:
        colours = {colour for _, colour in film.convert("RGB").getcolors()}
    assert {(255, 0, 0), (0, 255, 0)} <= colours


@pytest.mark.parametrize("rows", [["00ff"], ["000000", "000000000000"], ["green!"], []])
def test_a_damaged_tile_is_refused(rows):
    with pytest.raises(InputError, match="tile"):
        Tileset().with_stored([((1,), rows)])
