from rulegym.eval.scoring.worldmodel.display import print_laws
from rulegym.worldmodel import Theory


def test_an_excerpt_has_the_laws_that_have_held_most(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    laws = (f"Anything red moves {n} cells up. [held {n}]" for n in (2, 30, 4))
    print_laws("toy", str(Theory.parse("\n".join(["Key 1 points up", *laws]))).splitlines(), 2)
    _, first, second, rest, _ = capsys.readouterr().out.splitlines()
    assert "30 cells up" in first and "4 cells up" in second and "more lines" in rest
