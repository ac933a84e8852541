import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulegym.agents.neural.settings import PRESETS, TrainingSettings
from rulegym.envs.errors import InputError
from rulegym.eval.runs.settings import completed, flatten, nest, parse_settings

CHANNELS = ["gumbel", "differences", "reward", "continuous"]
OPTIONS = {
    "library": ["a", "b", "small"],
    "order": ["staged", "reversed", "joint"],
    "steps": [1],
    "message_length": [1, 64],
    "vocabulary": [2, 1024],
    "perception": ["end-to-end", "contrastive", "fine-tuned", "predictive"],
    "perception_from": ["gumbel"],
    "pretraining_steps": [0, 5],
    "listening_steps": [0, 5],
    "lessons": [[], [2, 1]],
    "rehearsal_steps": [0, 5],
    "contrast": [0, 1],
    "queries": [1, 7],
    "demonstrations": [[1, 1], [1, 6]],
    "networks.design": ["paper", "compact", "pointer", "stepwise", "general", "cellular"],
    "networks.head": ["recurrent", "words", "phrases", "plain", "normalised", "pointing"],
    "networks.width": [8],
    "optimiser.name": ["adamw", "muon"],
}
ALONE = [(name, value) for name, values in OPTIONS.items() for value in values]


def resolve(options):
    return flatten(parse_settings(TrainingSettings, nest(options)).model_dump(mode="json"))


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("channel", CHANNELS)
def test_every_option_wins_over_every_preset(preset, channel):
    for name, value in ALONE:
        options = {"preset": preset, "channel": channel, name: value}
        assert resolve(options).items() >= options.items()


@given(
    st.sampled_from(list(PRESETS)),
    st.sampled_from(CHANNELS),
    st.lists(st.sampled_from(ALONE), max_size=5).map(dict),
)
def test_options_are_refused_only_if_no_preset_takes_them_and_are_stored_stably(
    preset, channel, options
):
    options |= {"channel": channel}
    try:
        settings = resolve(options | {"preset": preset})
    except InputError:
        for other in PRESETS:
            with pytest.raises(InputError):
                resolve(options | {"preset": other})
    else:
        assert settings.items() >= options.items()
        assert resolve(settings) == settings


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("side", [16, 17])
def test_tasks_displace_a_presets_library_and_a_design_that_cannot_hold_them(
    preset, side, tmp_path
):
    pair = {"input": [[1] * side], "output": [[2]]}
    (path := tmp_path / "task.json").write_text(json.dumps({"train": [pair], "test": [pair]}))
    own = resolve({"preset": preset})["networks.design"]
    settings = resolve({"preset": preset, "tasks": str(path)})
    assert settings["networks.design"] == ("compact" if (own, side) == ("pointer", 17) else own)
    if side == 17:
        with pytest.raises(InputError, match="up to 16 cells a side"):
            resolve({"preset": preset, "tasks": str(path), "networks.design": "pointer"})


def test_a_preset_gives_up_no_more_than_it_must():
    before, after = resolve({}), resolve({"vocabulary": 4})
    changes = {name: value for name, value in after.items() if value != before[name]}
    assert changes == {"vocabulary": 4, "networks.head": "normalised"}


def test_a_message_length_lifts_the_presets_limit_on_words():
    assert resolve({"preset": "standard"})["networks.words"] == 3
    assert resolve({"preset": "standard", "message_length": 5})["networks.words"] is None


def test_a_stored_run_takes_nothing_from_what_its_preset_has_since_become():
    stored = TrainingSettings.model_validate({"preset": "gumbel-pretrained", "channel": "reward"})
    then = stored.model_dump(mode="json", exclude={"lessons", "drafts", "tolerance", "gumbel"})
    del then["reward"]["teach"], then["networks"]["words"]
    resumed = parse_settings(
        TrainingSettings, completed(then | {"preset": "standard"}, TrainingSettings)
    )
    assert resumed == stored.model_copy(update={"preset": "standard"})
