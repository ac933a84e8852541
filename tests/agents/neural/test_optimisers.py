import pytest
import torch

from rulegym.agents.neural.optimisers import MOMENTUM, Muon, rate_share
from rulegym.agents.neural.recipe import Optimiser


@pytest.mark.parametrize(("rows", "columns"), [(8, 8), (6, 20), (20, 6)])
def test_muon_takes_the_steps_of_torchs_own(rows, columns):
    generator = torch.Generator().manual_seed(0)
    ours, theirs = (torch.zeros(rows, columns, requires_grad=True) for _ in range(2))
    # torch scales the step of a tall matrix up, which we do not.
    rate = 0.1 / max(1, rows / columns) ** 0.5
    reference = torch.optim.Muon([theirs], lr=rate, weight_decay=0, momentum=MOMENTUM)
    optimisers = Muon([ours], torch.tensor(0.1), weight_decay=0), reference
    for _ in range(2):
        ours.grad = torch.randn(rows, columns, generator=generator)
        theirs.grad = ours.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < 0.08 * theirs.norm()


@pytest.mark.parametrize(
    ("decay", "step", "progress", "stage_progress", "share"),
    [
        ("cosine", 249, 0.0, 0.0, 0.5),
        ("cosine", 8000, 0.25, 0.0, 1.0),
        ("cosine", 14000, 0.44, 0.5, 0.5),
        ("linear", 4000, 0.4, 0.9, 1.0),
        ("linear", 7000, 0.7, 0.0, 0.5),
    ],
)
def test_the_learning_rate_warms_up_and_decays(decay, step, progress, stage_progress, share):
    assert rate_share(Optimiser(decay=decay), step, progress, stage_progress) == pytest.approx(
        share
    )
