from rulegym.eval.worldmodel.display import print_laws
from rulegym.worldmodel import Theory


def test_an_excerpt_has_the_laws_before_all_else(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    laws = (f"Anything {colour} vanishes." for colour in ("red", "blue", "green"))
    print_laws("toy", str(Theory.parse("\n".join(["Key 1 points up", *laws]))).splitlines(), 2)
    _, first, second, rest, _ = capsys.readouterr().out.splitlines()
    assert "red vanishes" in first and "blue vanishes" in second and "more lines" in rest
