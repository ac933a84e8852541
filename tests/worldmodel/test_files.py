"""Theories in files."""

import json
import pickle

import pytest

from rulegym.worldmodel.language.contents import Controls
from rulegym.worldmodel.theories.theory import Theory

TEXT = """\
# The world
The actions from 0 up are called "" and "jump".
The action jump points up, key 4 points right and key 7 undoes.
The blue and yellow figure 1 is a sprite.

# Laws
Anything blue moves forwards if the key points forwards, unless anything red is ahead.
Anything red in the backdrop makes a green 3×2 block in the backdrop if it is clicked.

# Budget bars
The yellow bar, 64 pixels long and 1 thick, 63 from the top and 0 from the right, turns slate \
in 75 actions, counting all actions, rounded down.
  A click on black is inert.

# Exceptions
On board 12, a click at (3, 4) draws the blue and yellow figure 1 at (5, 6) and wins.

# Figures
Figure 1 is drawn in blue and yellow.
  | 1 2
  | 1 .

# Lines that predict nothing
Kept from an older version: The belt: round (0, 0) # then "8\""""
THEORY = Theory.parse(TEXT)


def test_a_theory_is_written_as_it_was_read():
    assert str(THEORY) == TEXT
    assert (len(THEORY), THEORY.kept) == (3, ('The belt: round (0, 0) # then "8"',))
    assert [THEORY.palette.action(key) for key in (0, 1)] == ["key 0", "jump"]
    assert pickle.loads(pickle.dumps(THEORY)) == THEORY


def test_controls_are_given_and_read_as_headings():
    controls = Controls(arrows=((1, (0, -1)), (4, (1, 0))), undo=(7,))
    assert THEORY.controls == Theory(controls=controls).controls == controls
    assert (controls.heading(4), controls.heading(7)) == ((1, 0), (0, 0))
    with pytest.raises(ValueError, match=r"not \(1, 1\)"):
        Theory(controls=Controls(((1, (1, 1)),)))


@pytest.mark.parametrize(
    ("names", "name"), [(None, "silver"), ((), "value 1"), (("floor", "wall"), "wall")]
)
def test_the_names_of_values_are_saved(names, name):
    theory = Theory.parse(str(Theory(names=names)))
    assert (theory.names, theory.palette.cell(1)) == (names, name)


@pytest.mark.parametrize("name", ["theory.json", "theory.txt"])
def test_a_saved_theory_comes_back_whole(tmp_path, name):
    THEORY.save(tmp_path / name)
    theory = Theory.load(tmp_path / name)
    assert (theory, theory.bits, str(theory)) == (THEORY, THEORY.bits, TEXT)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_reads_the_same(tmp_path, encoding):
    text = json.dumps(THEORY.to_dict(), indent=2).replace("\n", "\r\n")
    (tmp_path / "theory.json").write_bytes(text.encode(encoding))
    assert Theory.load(tmp_path / "theory.json") == THEORY


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"rulegym.theory"', '"other"', "format"),
        ('"version": 8', '"version": 9', "version is 9"),
        ("moves", "teleports", "line 1 of 'laws': expected .*an effect"),
        ("key 7 undoes", "key 4 undoes", "second role"),
        ("The blue and yellow", "The red", "drawn with no red"),
        ('"gauges"', '"gauge"', "it has 'gauge'"),
        ('"kept": [', '"kept": [1, ', "not a list of strings"),
        ('"laws": [', '"figures": [', "'laws' is missing"),
        ("]}", "", "Expecting"),
    ],
)
def test_a_broken_file_is_refused_with_its_name_and_the_cause(tmp_path, old, new, cause):
    text = json.dumps(THEORY.to_dict())
    assert old in text
    (tmp_path / "broken.json").write_text(text.replace(old, new))
    with pytest.raises(ValueError, match=f"broken.json.*{cause}"):
        Theory.load(tmp_path / "broken.json")


def test_a_text_file_is_utf_8_with_or_without_a_mark(tmp_path):
    path, text = tmp_path / "THEORY.TXT", TEXT.replace("\n", "\r\n")
    path.write_bytes(text.encode("utf-8-sig"))
    assert Theory.load(path) == THEORY
    path.write_bytes(text.encode("utf-16"))
    with pytest.raises(ValueError, match="Save it again as UTF-8"):
        Theory.load(path)


def test_an_empty_theory_opens_and_an_empty_file_does_not(tmp_path):
    Theory().save(tmp_path / "theory.txt")
    assert Theory.load(tmp_path / "theory.txt") == Theory()
    (tmp_path / "theory.txt").write_text("\n")
    with pytest.raises(ValueError, match="it is empty"):
        Theory.load(tmp_path / "theory.txt")


def test_a_file_above_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(64 * 2**20 + 1)
    with pytest.raises(ValueError, match="larger than 64 MiB"):
        Theory.load(tmp_path / "huge.txt")


@pytest.mark.parametrize("version", [5, 6, 7])
def test_an_earlier_file_of_this_language_opens_whole_as_text_and_as_json(tmp_path, version):
    world = ["Key 3 points left and key 4 points right.", "A blue 2×2 block is a sprite."]
    laws = [
        "Anything blue moves forwards if the key points forwards, unless anything red is ahead."
    ]
    if version >= 6:
        laws.append("With chance 0.25, the board earns 2.")
    text = "\n".join([f"RuleGym theory, version {version}", *world, *laws])
    (tmp_path / "old.txt").write_text(text, encoding="utf-8")
    data = {"format": "rulegym.theory", "version": version, "world": world, "laws": laws}
    for theory in (Theory.load(tmp_path / "old.txt"), Theory.from_dict(data)):
        assert (theory.to_dict()["laws"], len(theory.sprites), theory.kept) == (laws, 1, ())
