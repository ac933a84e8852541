import json

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from small_training import changed, tiny_trainer, weights_of

from rulegym.agents.neural.checkpoints import CHECKPOINT, SHIPPED, load_pair
from rulegym.envs.errors import InputError
from rulegym.envs.referential import load_source
from rulegym.eval.referential.evaluation import ReferentialSettings, score_pair


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "pair.safetensors"
    tiny_trainer().pair.save(path)
    return path


def test_a_saved_pair_loads_with_the_same_weights_and_leaves_torchs_generator_alone(saved):
    state = torch.get_rng_state()
    loaded, original = load_pair(saved), tiny_trainer()
    torch.testing.assert_close(loaded.speaker.network.state_dict(), original.speaker.state_dict())
    torch.testing.assert_close(loaded.executor.network.state_dict(), original.executor.state_dict())
    assert torch.get_rng_state().equal(state)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "pt"}, "does not hold a RuleGym pair"),
        ({"version": "5"}, "version 5"),
        ({"blueprint": "{}"}, "damaged"),
        ({"facts": "[]"}, "damaged"),
    ],
)
def test_another_file_is_refused_with_the_cause(saved, change, cause):
    other = saved.with_name("other.safetensors")
    with safe_open(saved, "pt") as file:
        save_file(load_file(saved), other, file.metadata() | change)
    with pytest.raises(InputError, match=cause):
        load_pair(other)


@pytest.mark.parametrize("version", ["1", "2", "3"])
def test_a_checkpoint_of_an_earlier_version_resumes_to_the_same_weights(version, tmp_path):
    def keep_as_old(step):
        if step == 3:
            with safe_open(tmp_path / CHECKPOINT, "pt") as file:
                metadata = file.metadata()
            blueprint = json.loads(metadata["blueprint"])
            if version < "3":
                del blueprint["networks"]["words"], blueprint["drafts"]
            parts = ("networks", "dimensions", "channel") if version == "1" else blueprint
            old = {part: blueprint[part] for part in parts}
            metadata |= {"version": version, "blueprint": json.dumps(old)}
            (tmp_path / "old").mkdir()
            save_file(load_file(tmp_path / CHECKPOINT), tmp_path / "old" / CHECKPOINT, metadata)

    whole, resumed = tiny_trainer(), tiny_trainer()
    whole.train(tmp_path, on_step=keep_as_old)
    resumed.start(tmp_path / "old")
    assert resumed.step == 2
    resumed.train(tmp_path / "old")
    assert not changed(weights_of(whole.networks), resumed.networks)


def test_a_file_cut_short_and_an_empty_folder_are_refused(saved):
    saved.write_bytes(saved.read_bytes()[:-100])
    with pytest.raises(InputError, match="Cannot read"):
        load_pair(saved)
    saved.unlink()
    with pytest.raises(InputError, match="holds no trained pair"):
        load_pair(saved.parent)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_pair_is_small_and_plays_well(name):
    pair, few = load_pair(name), ReferentialSettings(episodes=2)
    assert pair.speaker.drafts == 1
    scores = score_pair(pair.rehearsing(), load_source("a"), ["singles", "validation"], few)[
        "splits"
    ]
    assert SHIPPED[name].stat().st_size < 10_000_000
    assert pair.blueprint.channel == name
    assert scores["singles"]["exact_match"] > 0.85
    assert scores["validation"]["exact_match"] > 0.5
    assert scores["validation"]["shuffled_exact_match"] < 0.03


def test_a_shipped_pair_opens_by_its_former_name():
    assert load_pair("gumbel").blueprint.channel == "differences"
