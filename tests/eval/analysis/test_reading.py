import csv
from itertools import product

import known_languages as known
import pytest
from hypothesis import given
from hypothesis import strategies as st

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
        "My language\n\nid\tsignal\tmeaning\n1\t1,12\tred, box\n2\t3,12\tblue, box\n",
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
    ("cells", "messages"),
    [
        (["a + b", "a b +", "+ a b", "a ; |"], ["a+b", "ab+", "+ab", "a;|"]),
        (["ta'a", "'ku", 'p"o', "na", "(mi)", "a+b"], ["ta'a", "'ku", 'p"o', "na", "(mi)", "a+b"]),
        (["ta'a ku", "ta a' ku"], [["ta'a", "ku"], ["ta", "a'", "ku"]]),
        (["( a ) b", "(a) (b)"], ["(a)b", ["(a)", "(b)"]]),
        (["[a, b]", "[c]"], ["ab", "c"]),
        (["[12]", "(3, -1)", "3 1"], [[12], [3, -1], [3, 1]]),
        (["['a' 'b c']", '["\\u00e9", ","]'], [["a", "b c"], "é,"]),
        (["tuge", "['N' 'A']"], ["tuge", "NA"]),
    ],
)
def test_only_separators_are_dropped_from_a_message(table, cells, messages):
    path = table("")
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("meaning", "message"), *(("x+y it's", c) for c in cells)])
    assert read_language(path) == Language.of([["x+y", "it's"]] * len(cells), messages)


SYMBOL = st.text("ab1 ,;|+=-'\"\\[]()", min_size=1, max_size=3) | st.sampled_from(["NA", "nan"])
WORDS = st.lists(SYMBOL, min_size=1, max_size=3)


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=4))
def test_any_language_reads_back_and_no_cell_is_a_formula(tmp_path_factory, rows):
    path, language = tmp_path_factory.mktemp("l") / "l.csv", Language.of(*zip(*rows, strict=True))
    write_language(path, language)
    assert read_language(path) == language
    cells = (cell for row in csv.reader(path.read_text().splitlines()) for cell in row)
    assert not any(cell.startswith(("=", "+", "-")) for cell in cells)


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
        ("meaning,signal\na,tuge\nb,NA\n", "line 3: the signal is 'NA'.*missing value"),
        ("meaning,signal\na,tuge\n#N/A,poi\n", "line 3: the meaning is '#N/A'"),
        ("meaning,message\na,1 2\nb,1 NA\n", "line 3: 'NA' among numbers"),
        ("meaning,message\na,ka|po\nb,mi|po\n", "only spaces and commas"),
        ("meaning,message\nred box,1 2\nRed ball,1 3\n", "line 3: the meaning 'Red' .* of 'red'"),
        ("meaning,message\na,3-17\nb,4-1\n", "--symbols"),
        ("meaning,message\na,c(1 2)\nb,c(3 4)\n", "the bracket in"),
        ("meaning,message\na,a b\nb,[a b]\n", "line 3: the bracket in"),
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


def chains_with(changed, column, label, conditions=("plain", "filtered"), chains=("North", "7")):
    rows = [[*row, "ka"] for row in product(conditions, chains, "12", "abcd")]
    for row in changed:
        rows[row][column] = label
    return "\n".join(["condition,chain,generation,meaning,signal", *map(",".join, rows)])


@pytest.mark.parametrize(
    ("changed", "column", "label", "cause"),
    [
        ([0, 1], 1, "north", "chain 'North' may be another spelling of 'north'"),
        ([4, 5, 6, 7], 1, "Nroth", "line 6: the chain 'Nroth' .* of 'North'"),
        ([10, 11], 1, "7.0", "line 12: the chain '7.0' .* of '7'"),
        (range(8, 16), 0, "Plain", "line 10: the condition 'Plain' .* of 'plain'"),
        ([2], 0, "plian", "line 4: the condition 'plian' .* of 'plain'"),
        ([2, 3, 8, 9], 0, "plan", "line 4: the condition 'plan' .* of 'plain'"),
        ([2], 0, "normal", "line 4: this is the only row .* condition 'normal'"),
    ],
)
def test_a_label_spelled_in_two_ways_is_named(table, changed, column, label, cause):
    with pytest.raises(InputError, match=cause):
        read_chains(table(chains_with(changed, column, label)))


def test_labels_that_are_alike_on_purpose_are_kept(table):
    text = chains_with([], 0, "", ("exp A", "exp B"), ("chain1", "chain2", "x 1", "x -1", "A", "B"))
    assert len(read_chains(table(text.rsplit("\n", 1)[0]))) == 2 * 6 * 2


def test_what_is_written_reads_back(tmp_path):
    write_language(tmp_path / "language.csv", known.holistic())
    assert read_language(tmp_path / "language.csv") == known.holistic()
    chains = simulate_chains(2, 2)
    write_chains(tmp_path / "chains.csv", chains)
    assert read_chains(tmp_path / "chains.csv") == chains
