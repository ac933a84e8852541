import known_languages as known
import pytest

from rulegym.envs.errors import InputError
from rulegym.eval.analysis.language import Language
from rulegym.eval.analysis.learners import simulate_chains
from rulegym.eval.analysis.reading import read_chains, read_language, write_chains, write_language


@pytest.fixture
def table(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        "meaning,message\nred box,1 12\nblue box,3 12\n",
        "\ufeffMeaning ; Message\r\nred box ; 1  12\r\n\r\n;\r\nblue box;3 12",
        "My language\n\nid\tsignal\tmeaning\n1\t1,12\tred+box\n2\t3,12\tblue+box\n",
        "meaning,message\n\"('red', 'box')\",\"[1, 12]\"\nmeaning,message\nblue box,[ 3 12],\n",
        "meaning_colour,meaning_shape,message\nred,box,1 12\nblue,box,3 12\n",
    ],
)
def test_tables_as_people_save_them_read_alike(table, text):
    assert read_language(table(text)) == Language.of(["red box", "blue box"], [[1, 12], [3, 12]])


def test_unbroken_signals_are_characters_unless_said_otherwise(table):
    path = table("meaning,signal\na,tuge\nb,poi\n")
    assert read_language(path).messages == (tuple("tuge"), tuple("poi"))
    assert read_language(path, "words").messages == (("tuge",), ("poi",))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header with the columns meaning, message or signal"),
        ("meaning,message\n", "no rows"),
        ("meaning,message\na,1,2\n", "line 2: 3 cells under 2"),
        ("meaning,message\na,1 2\nb,\n", "line 3: the message is empty"),
        ('meaning,message\na,"1 2\nb,3 4\n', "bad quoting"),
        ("meaning,message,message\na,1,2\n", "more than one column named 'message'"),
        ("meaning,message\na,12\nb,31\n", "line 2: '12' could be one symbol.*--symbols"),
        ("meaning,signal\na,tuge\nb,poi\nc,tu pim\n", "--symbols"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(table, text, cause):
    with pytest.raises(InputError, match=f"table.csv.*{cause}"):
        read_language(table(text))


def test_another_encoding_is_named(table):
    with pytest.raises(InputError, match="not UTF-8"):
        read_language(table("meaning,message\na,1 2\n", "utf-16"))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,first,a,ka", "'first' is not a whole number"),
        ("1,0,a,ka\n1,0,a,po", "line 3.*second"),
        ("1,0,a,ka\n1,0,b,po\nl,0,c,mi", "line 4.*only row"),
    ],
)
def test_faulty_chains_are_refused(table, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_chains(table(f"chain,generation,meaning,signal\n{rows}\n"))


def test_what_is_written_reads_back(tmp_path):
    write_language(tmp_path / "language.csv", known.holistic())
    assert read_language(tmp_path / "language.csv") == known.holistic()
    chains = simulate_chains(2, 2)
    write_chains(tmp_path / "chains.csv", chains)
    assert read_chains(tmp_path / "chains.csv") == chains
