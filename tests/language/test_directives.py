import pytest

from delpasp.errors import DelpError
from delpasp.language.directives import Priority, TableColumn, Trust, write, write_together
from delpasp.language.reader import read_statements
from delpasp.language.source import Source


def read(text):
    return [statement for statement, _ in read_statements(Source(text))]


@pytest.mark.parametrize(
    "text",
    [
        '#include "a b/scope.delp".',
        '#table filed(#row, Id, "Date filed": date("%d/%m/%Y"), sum: number(","), ok: boolean) from "c.xlsx:One".',
        '#table ~banned from "t.csv".',
        "#input waived/1.",
        "#drop r1: a -< b, not c(_).",
        "#drop #criterion none.",
        "#drop r1 > r2.",
        "#disclose buy/0.",
        "#personal allergic/2.",
        '#phrase ~filed(C, _, a) "claim {C} is \\"late\\" {{so}}".',
        '#agreed ~s(a, 1) by "head office".',
        '#agent "True".',
        '#trust "head office" > "blog".',
    ],
)
def test_a_directive_is_written_as_it_was_read(text):
    assert [write(one) for one in read(text)] == [text]


def test_columns_keep_their_headers_as_written():
    (table,) = read('#table t(#row, "#row", True, 2024: number, "9:30": text) from "t.csv".')
    assert [column.header for column in table.columns] == [None, "#row", "True", "2024", "9:30"]
    assert table.columns[3] == TableColumn("2024", "number")


def test_tiers_rank_each_pair_and_can_be_written_without_one():
    pairs = read("a, b > c, d > e.")
    assert pairs == [Priority(*pair) for pair in ("ac", "ad", "bc", "bd", "ce", "de")]
    assert write_together(pairs) == "a, b > c, d. c, d > e."
    assert read(write_together(pairs[1:])) == pairs[1:]


def test_directives_of_different_kinds_differ():
    assert len({*read('a > b. #trust a > b. #include "a". #agent "a". #input a/1. #personal a/1.')}) == 6
    assert Priority("a", "b") != Trust("a", "b")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#include scope.delp.", "a file in quotes"),
        ("#personal allergic.", "#personal allergic/1"),
        ('#table t(Date filed) from "t.csv".', "quote a header"),
        ('#table t(a: int) from "t.csv".', "a type: text"),
        ('#table t(a: number(";")) from "t.csv".', "decimal mark"),
        ('#table t(a) "t.csv".', "from"),
        ('#phrase p(X) "{Y}".', "{Y} is not a variable"),
        ('#agreed p(X) by "a".', "ground"),
        ('#trust "a".', "`>`"),
        (f"{'a, ' * 600}a > {'b, ' * 600}b.", "limit"),
    ],
    ids=lambda text: text[:30],
)
def test_a_slip_in_a_directive_is_named(text, message):
    with pytest.raises(DelpError) as error:
        read(text)
    assert message in error.value.message


@pytest.mark.parametrize(
    ("text", "comment"),
    [
        ("% Old.\n\n%% Article 9:\r\n  % care - 50%\r\n r: a -< b.", "Article 9: care - 50%"),
        ("/* Article 9:\n * care */\na -< b.", "Article 9: care"),
        ("%%%%%%\n% ---- Care ----\na -< b.", "Care"),
        ("% Care\n\na -< b.", ""),
        ("c. % About c\na -< b.", ""),
        ("c. /* About c */\na -< b.", ""),
        ("/* About c */ c.\na -< b.", ""),
        ("% About c\nc. a -< b.", ""),
        ("% Care\n% a -< c.\na -< b.", ""),
    ],
)
def test_the_comment_just_above_a_statement(text, comment):
    assert read_statements(Source(text))[-1][1].comment == comment
