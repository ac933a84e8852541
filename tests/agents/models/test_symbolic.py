import pytest
import toy_worlds as toys

from rulegym.agents.models import load_model
from rulegym.agents.models.symbolic import USUAL_CONTROLS
from rulegym.envs.errors import InputError


@pytest.mark.parametrize("name", ["symbolic", "laws", "symbolic(templates=False)"])
def test_one_step_by_a_usual_arrow_teaches_the_other_three(name):
    world, model = toys.Walking(), load_model(name)
    world.keys = {toys.UP: 1, toys.DOWN: 2, toys.LEFT: 3, toys.RIGHT: 4}
    model.reset(world.start("####### #.....# #.....# #..@..# #.....# #.#...# #######"))
    assert model.theory.controls == USUAL_CONTROLS
    assert USUAL_CONTROLS.undo == (7,)
    assert [toys.teach(model, world, key).right for key in (1, 4, 2, 3)] == [False, *[True] * 3]


def test_only_the_whole_model_keeps_exceptions():
    whole, laws = (toys.live(toys.Crowds(), 40, load_model(n))[0] for n in ("symbolic", "laws"))
    assert len(whole.theory.exceptions) > len(laws.theory.exceptions) == 0


@pytest.mark.parametrize("name", ["symbolic", "laws"])
def test_a_file_of_templates_in_a_models_name_is_read(name, tmp_path):
    (file := tmp_path / "mine.txt").write_text("A thing flies.")
    with pytest.raises(InputError, match=r"mine\.txt.*line 1"):
        load_model(f"{name}(templates={str(file)!r})")
