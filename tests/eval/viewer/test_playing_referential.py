import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulegym.envs.errors import InputError
from rulegym.envs.referential import unpad
from rulegym.eval.viewer.referential.editor import GridEditor
from rulegym.eval.viewer.referential.play import open_seat

PAINTER, COUNTER = "viewer_agents:Painter", "viewer_agents:Counter"


def answer(driver):
    return unpad(driver.screen.played.answers.grids[0])


def test_changing_one_symbol_changes_the_executor_s_grid(drive):
    driver = drive(open_seat("speaker", library="small"))
    assert "Answer  exact" in driver.text()
    assert f"reads as: {driver.screen.rule}" in driver.text()
    right = answer(driver)
    driver.press("up")
    assert not np.array_equal(answer(driver), right)
    assert "% of cells" in driver.text()
    driver.press("r")
    assert np.array_equal(answer(driver), right)


def test_symbols_are_typed_clicked_and_turned_for_an_executor_alone(drive):
    driver = drive(open_seat("speaker", partner=PAINTER, library="small"))
    driver.press("7")
    assert (answer(driver) == 7).all()
    driver.click(driver.at(" 3 "))
    assert (answer(driver) == 3).all()
    driver.press("right", "3", "1", "right", "3", "2", "left", "left", "left", "down")
    assert driver.screen.message == [3, 31, 2, 0, 0, 0, 0, 31]


def test_an_executor_that_fails_on_a_message_is_named_until_the_next(drive):
    driver = drive(open_seat("speaker", partner=PAINTER, library="small"))
    driver.press("1", "2")
    assert "has the colour 12" in driver.text()
    driver.press("x")
    assert driver.screen.failure() is None


def test_the_executor_paints_the_answer_without_seeing_the_rule(drive):
    driver = drive(open_seat("executor", partner=COUNTER, library="small"))
    screen, target = driver.screen, driver.screen.episode.target
    assert all(str(symbol) in driver.text() for symbol in range(11, 19))
    assert not any(word in driver.text() for word in (screen.rule, "Demonstrations", "Target"))
    driver.press(*"aaaawwww", *"d" * (target.shape[1] - 1), *"s" * (target.shape[0] - 1))
    for (row, column), colour in np.ndenumerate(target):
        driver.press(str(colour))
        driver.click(driver.on_grid(target.shape[::-1], column, row))
    driver.press("return")
    assert "Answer  exact" in driver.text()
    assert "solved 1 of 1" in driver.text()
    rule = screen.rule
    driver.press("return")
    assert f"11 12 13 14 15 16 17 18   {rule}" in driver.text()


def test_the_executor_can_fill_drag_and_undo(drive):
    driver = drive(open_seat("executor", partner=COUNTER, library="small"))
    editor = driver.screen.editor
    grid = editor.grid.shape[::-1]
    driver.click(driver.on_grid(grid, 0, 0), pygame.BUTTON_RIGHT)
    driver.press("4")
    driver.move(driver.on_grid(grid, 2, 1), dragging=True)
    assert (editor.grid[1, 2], (editor.grid != 1).sum()) == (4, 1)
    driver.press("ctrl+z")
    assert (editor.grid == 1).all()
    driver.press("c", "return")
    assert "solved 0 of 1" in driver.text()


@pytest.mark.parametrize(("seat", "episodes"), [("speaker", 4), ("executor", 2)])
def test_an_agent_plays_either_seat_until_it_is_taken_over(drive, seat, episodes):
    driver = drive(open_seat(seat, agent="search", library="small", speed=1))
    for _ in range(3):
        driver.settle(1)
    assert "Answer  exact" in driver.text()
    assert driver.screen.number == episodes
    driver.settle(1)
    driver.press("x")
    number = driver.screen.number
    driver.settle(9)
    assert driver.screen.number == number
    assert "paused" in driver.text()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"seat": "speeker"}, "Did you mean speaker"),
        ({"partner": "serch"}, "Did you mean search"),
        ({"split": "single"}, "Did you mean singles"),
        ({"partner": COUNTER}, "cannot be the executor"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        open_seat(library="small", **mistake)


@given(st.lists(st.tuples(st.sampled_from(["move", "grow"]), *[st.integers(-4, 4)] * 2)))
def test_the_editor_keeps_its_cursor_inside_and_undoes_everything(edits):
    editor = GridEditor(np.zeros((3, 3), np.uint8), largest=6)
    for edit, columns, rows in edits:
        getattr(editor, edit)(columns, rows)
        editor.paint()
        assert 1 <= min(editor.grid.shape) <= max(editor.grid.shape) <= 6
        assert editor.grid[editor.cursor[::-1]] == 1
    for _ in range(2 * len(edits)):
        editor.undo()
    assert np.array_equal(editor.grid, np.zeros((3, 3)))
