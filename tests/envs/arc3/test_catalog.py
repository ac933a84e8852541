import pytest
from arc3_fixtures import install_game

from rulegym.envs.arc3 import catalog
from rulegym.envs.arc3.catalog import find_game, select_games
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.games import BUNDLED
from rulegym.envs.errors import InputError


@pytest.fixture
def folder(tmp_path):
    install_game(tmp_path, "corr-aaaa", date_downloaded="2026-05-01T00:00:00+00:00")
    install_game(tmp_path, "corr-zzzz", date_downloaded="2026-04-01T00:00:00")
    return install_game(tmp_path, "hall-0001")


def test_a_bare_name_is_the_newest_download_and_a_full_id_is_itself(folder):
    assert ArcAgi3Env("corr", folder).game_id == "corr-aaaa"
    assert find_game(" CORR ", folder).id == "corr-aaaa"
    assert find_game("corr-zzzz", folder).id == "corr-zzzz"


def test_no_names_select_the_folder_or_else_the_bundled_games(folder):
    assert [game.id for game in select_games([], folder)] == ["corr-aaaa", "hall-0001"]
    assert [game.id for game in select_games()] == list(BUNDLED)
    assert len(select_games(["corr", "corr-aaaa"], folder)) == 1


def test_downloaded_games_are_found_with_no_folder_given(folder, monkeypatch):
    monkeypatch.setattr(catalog, "cache_folder", lambda: folder)
    assert find_game("hall").id == "hall-0001"
    monkeypatch.setattr(catalog, "cache_folder", lambda: folder / "absent")
    with pytest.raises(InputError, match="rulegym games --download"):
        find_game("hall")


def test_a_mistyped_name_or_folder_is_explained(folder):
    with pytest.raises(InputError, match="Did you mean hall"):
        find_game("hal", folder)
    with pytest.raises(InputError, match="no folder of games"):
        find_game("hall", folder / "absent")
    with pytest.raises(InputError, match="several games"):
        find_game(None, folder)


@pytest.mark.parametrize(
    ("listed", "expected"), [([4, 5, 6], (4, 5, 6)), ([4], None), ([0, 0, 0], None), (None, None)]
)
def test_human_figures_that_do_not_fit_the_levels_are_absent(tmp_path, listed, expected):
    env = ArcAgi3Env("corr", install_game(tmp_path, baseline_actions=listed))
    env.reset()
    assert env.human_actions == expected


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("metadata.json", "{", "not valid JSON"),
        ("metadata.json", "{}", "game_id"),
        ("hall.py", "import absent_module", "ModuleNotFoundError"),
        ("hall.py", "Hall = 3", "not a subclass"),
    ],
)
def test_a_broken_game_fails_alone_and_says_why(folder, file, content, cause):
    (folder / "hall" / "0001" / file).write_text(content)
    sound, broken = select_games([], folder)
    assert sound.load().__name__ == "Corr"
    with pytest.raises(InputError, match=cause) as failure:
        broken.load()
    assert "hall" in str(failure.value)


def test_listing_runs_no_game(tmp_path, rulegym):
    install_game(tmp_path / "games", source="raise SystemExit(9)", baseline_actions=[4, 5])
    listing = rulegym("games", "--games-dir", "games")
    assert listing.status == 0
    assert all(text in listing.out for text in ("corr-0001", "Human actions: 4 5", *BUNDLED))
