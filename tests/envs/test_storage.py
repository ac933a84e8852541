import pytest

from rulegym.envs.errors import InputError
from rulegym.envs.storage import atomic_path, read_document, write_document


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    def write(name, fails=False):
        with atomic_path(tmp_path / "player") as scratch:
            scratch.mkdir()
            (scratch / name).touch()
            if fails:
                raise RuntimeError

    write("first")
    write("second")
    with pytest.raises(RuntimeError):
        write("third", fails=True)
    assert [path.name for path in tmp_path.rglob("*")] == ["player", "second"]


def test_a_failed_write_leaves_the_old_file_and_no_scratch(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(RuntimeError), atomic_path(path) as scratch:
        scratch.write_text("half")
        raise RuntimeError
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_document_opens_in_its_own_release_and_later_ones_only(tmp_path):
    path = tmp_path / "a.json"
    write_document(path, "theory", 2, {"laws": []})
    assert read_document(path, "theory", 3)["laws"] == []
    with pytest.raises(InputError, match="version 2"):
        read_document(path, "theory", 1)
    with pytest.raises(InputError, match="not a RuleGym run file"):
        read_document(path, "run", 2)


def test_a_damaged_document_is_refused_by_name(tmp_path):
    (tmp_path / "cut.json").write_text('{"format": ')
    with pytest.raises(InputError, match=r"cut\.json is not valid JSON"):
        read_document(tmp_path / "cut.json", "run", 1)
