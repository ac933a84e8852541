"""The cellular design, which knows a colour by how common it is."""

import torch
from referential_cases import save
from small_training import singles_of, tiny_trainer

from rulegym.agents.neural.designs.cellular import colour_ranks
from rulegym.envs.referential import PAD


def test_colours_are_ranked_by_the_input_and_then_by_the_output():
    before = torch.tensor([[[7, 7, PAD], [7, 2, PAD], [4, 7, PAD]]])
    after = torch.tensor([[[9, 9, 9], [9, 9, 9], [9, 9, 4]]])
    assert colour_ranks(before, after)[0, [7, 4, 2, 9, 0, PAD]].tolist() == [0, 1, 2, 3, 4, PAD]


def test_a_pair_learns_rules_that_only_its_messages_tell_apart(tmp_path):
    library = {"operations": ["flip_h", "flip_v", "shift_down"], "sides": [3, 3], "canvas": 3}
    trainer = tiny_trainer(
        preset="re-arc",
        library=str(save(tmp_path / "three.json", library | {"train_pairs": []})),
        steps=100,
        rules=16,
        checkpoint_every=1000,
        networks={"executor_cell_width": 16, "speaker_blocks": 1, "executor_blocks": 1},
    )
    trainer.train(tmp_path)
    singles = singles_of(trainer)
    assert singles["exact_match"] > 0.8
    assert singles["shuffled_exact_match"] < 0.5
