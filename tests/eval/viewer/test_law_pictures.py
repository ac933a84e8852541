import numpy as np
import pygame
import pytest

from rulegym.envs.palette import ARC3_PALETTE
from rulegym.eval.viewer.arc3.learner import LiveLearner, Snapshot
from rulegym.eval.viewer.arc3.looks import GridLook
from rulegym.eval.viewer.arc3.panels import ModelPanel
from rulegym.eval.viewer.pixel_canvas import PixelCanvas
from rulegym.eval.viewer.text_canvas import TextCanvas
from rulegym.eval.worldmodel.captions import captions
from rulegym.worldmodel import SymbolicWorldModel, Theory

THEORY = Theory.parse("""
A purple block vanishes.
Figure 1 makes a pink block.
Figure 1 is drawn in orange.
| 1 .
| 1 1
""")
ORANGE, PINK, PURPLE = ARC3_PALETTE[[12, 7, 15]]


@pytest.fixture
def panel():
    learner = LiveLearner(SymbolicWorldModel(), "symbolic")
    yield ModelPanel(learner)
    learner.worker.close()


def draw(panel, canvas):
    panel.draw(canvas, canvas.box, Snapshot(laws=tuple(captions(THEORY))), GridLook())
    return canvas


def rows_in_a_window(panel, colour):
    surface = draw(panel, PixelCanvas(pygame.Surface((560, 800)), 8)).surface
    return np.flatnonzero((pygame.surfarray.array3d(surface) == colour).all(axis=-1).any(axis=0))


def test_a_window_shows_each_law_s_things_in_order(panel):
    orange, pink, purple = (rows_in_a_window(panel, each) for each in (ORANGE, PINK, PURPLE))
    assert purple.max() < orange.min() <= orange.max() < pink.min()


def test_a_law_that_is_pointed_at_keeps_its_picture(panel):
    panel.learner.pointed = (0, 0), THEORY.to_dict()["laws"][:1]
    assert len(rows_in_a_window(panel, PURPLE)) and not len(rows_in_a_window(panel, ORANGE))


def test_a_terminal_shows_pictures_in_place_of_the_legend(panel):
    canvas = draw(panel, TextCanvas(70, 50))
    styles = " ".join(style for line in canvas.lines() for style, _ in line)
    assert all(f"#{bytes(colour).hex()}" in styles for colour in (ORANGE, PINK, PURPLE))
    assert "vanishes" in str(canvas) and "drawn in" not in str(canvas)


def test_pictures_fit_any_size_of_screen(panel):
    for rows in range(1, 30):
        assert len(str(draw(panel, TextCanvas(30, rows))).splitlines()) == rows
        draw(panel, PixelCanvas(pygame.Surface((300, 16 * rows)), 8))
