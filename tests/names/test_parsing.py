"""How single names are read. A parse is written as its words, each with a short form of its role."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canon.names import conventions
from canon.names.lexicon import nickname_pairs, word_facts
from canon.names.parsed import Kind, Role
from canon.names.parsing import Parser


def parse(texts, kind=-1, **options):
    texts = texts.split(" / ")
    kinds = np.full(len(texts), kind)
    return Parser.fit(texts, kinds, **options).parse(texts, kinds)


def described(names, i=0):
    """The words of name `i`, as in "given ada, family kell"; neighbours with one role are listed together."""
    runs = []
    for token in range(*names.tokens.starts[i : i + 2]):
        role, word = Role(names.role[token]).name.lower(), names.words[names.tokens.values[token]]
        if runs and runs[-1][0] == role:
            runs[-1].append(word)
        else:
            runs.append([role, word])
    return ", ".join(map(" ".join, runs))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("Halloran, Dr. Petra, Jr.", "salutation dr, given petra, family halloran, suffix jr"),
        ("HALLORAN JR, PETER", "given peter, family halloran, suffix jr"),
        ("MRS. TARROW", "salutation mrs, family tarrow"),
        ("JOHNSON MARY K", "given mary, middle k, family johnson"),
        ("Lindqvist KB", "given k, middle b, family lindqvist"),
        ("Tarrow-Quill E", "given e, family tarrow quill"),
        ("Edmund Tarrow 2nd", "given edmund, family tarrow, suffix 2"),
        ("Edmund Tarrow II", "given edmund, family tarrow, suffix 2"),
        ("Edmund Tarrow (1901-1975)", "given edmund, family tarrow, number 1901 1975"),
        ("Edmund Tarrow, 42", "given edmund, family tarrow, aside 42"),
        ("Edmund Tarrow M.D.", "given edmund, family tarrow, aside md"),
        ('Margaret "Peggy" Voss', "given margaret, family voss, nickname peggy"),
        ("Aster, Ludwig van der", "given ludwig, particle van der, family aster"),
        ("Mr. Pfarrer / Susan Pfarrer", "salutation mr, family pfarrer"),
        ("Sen. Ben Oakes", "office senator, given ben, family oakes"),
        ("Van Aster / Greta Van Aster", "particle van, family aster"),
        ("Ada Kell/Varnex", "given ada, family kell, aside varnex"),
        ("Rey Ortega", "given rey, family ortega"),
        ("Aung San Lwin", "given aung, particle san, family lwin"),
        ("Mr Tarrow", "salutation mr, family tarrow"),
        ("Dean Oakes", "given dean, family oakes"),
        ("Mr. King", "salutation mr, family king"),
        ("Sir Edmund", "salutation sir, given edmund"),
        ("Miss Tarrow", "salutation miss, lone tarrow"),
        ("the late Ada Kell's", "given ada, family kell, aside the late"),
        ("Danish Finance Minister Ada Kell", "office finance minister, given ada, family kell, aside danish"),
        ("Secretary of State Kell", "office secretary, particle of, office state, family kell"),
        ("Mayor of Arden Peter Kell", "office mayor, given peter, family kell, aside of arden"),
        ("Mme Varenne, directrice du musée", "salutation mrs, family varenne, aside directrice du musee"),
        ("M. Jacques Varenne", "salutation mr, given jacques, family varenne"),
        ("M. Varenne / K. Brandt", "given m, family varenne"),
        ("Außenministerin Brandt", "office aussenministerin, family brandt"),
        ("Hrn. Oberst Bran¬ denfels", "salutation mr, office oberst, family brandenfels"),
        ("Ha1loway", "lone halloway"),
        ("Lucía Inés Cárdenas Ortega", "given lucia, middle ines, family cardenas ortega"),
        ("Cárdenas Ortega", "family cardenas ortega"),
        ("Volkov Sergei Petrovich", "given sergei, middle petrovich, family volkov"),
        ("Ольга Волкова", "given olga, family volkova"),
        ("Abdul Karim al-Masri", "given abdul karim, particle al, family masri"),
        ("Choi Min-ho", "given min ho, family choi"),
        ("Choi Jong Un", "given jong un, family choi"),
        ("Zhao Weilan", "given weilan, family zhao"),
        ("최민호", "given min ho, family choi"),
        ("陳大文教授", "office 教授, given 大文, family 陈"),
        ("法国总统让·杜瓦尔", "office 总统, given 让, family 杜瓦尔, aside 法国"),
        ("杜瓦 / 让·杜瓦", "lone 杜瓦"),
        ("Dovi Kell Speaks / Dovi Kell", "given dovi, family kell, aside speaks"),
        (
            "Wunderkid Dovi Kell / Wunderkid Bexa Voss / Dovi Kell / Bexa Voss",
            "given dovi, family kell, aside wunderkid",
        ),
        ("Anne Sophie Varenne / Anne-Sophie Varenne", "given anne sophie, family varenne"),
    ],
)
def test_people(texts, expected):
    assert described(parse(texts, Kind.PER)) == expected


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        (
            "Tarrow & Voss Hldgs IV, L.L.C.",
            Kind.ORG,
            "word tarrow, particle and, word voss, generic holdings, number 4, legal llc",
        ),
        ("K.L.V. B. V., Utrecht", Kind.ORG, "word klv, legal bv, aside utrecht"),
        ("KLV Besloten Vennootschap", Kind.ORG, "word klv, legal bv"),
        ("OOO Varnex", Kind.ORG, "legal llc, word varnex"),
        ("Varnex A/S", Kind.ORG, "word varnex, legal as"),
        ("K&V Co-op", Kind.ORG, "word k, particle and, word v co op"),
        ("SAS Institute", Kind.ORG, "word sas, generic institute"),
        ("Varnex (Canada) Ltd", Kind.ORG, "word varnex canada, legal ltd"),
        ("Arden Rail Authority (ARA)", Kind.ORG, "word arden rail, generic authority, aside ara"),
        ("Lodge No. 007", Kind.ORG, "word lodge, particle no, number 7"),
        ("南京第二医院", Kind.ORG, "word 南京, number 2, generic 医院"),
        ("Upper Arden River", Kind.LOC, "qualifier upper, word arden, generic river"),
        ("Salem, Oregon", Kind.LOC, "word salem, aside oregon"),
    ],
)
def test_things(text, kind, expected):
    assert described(parse(text, kind)) == expected


@pytest.mark.parametrize(
    "texts", ["Björn Köhler / Bjoern Koehler / Bjorn Kohler", "Omar el-Khatib / Omar Al Khatib", "O’Varra / O'VARRA"]
)
def test_spellings_share_their_keys(texts):
    names = parse(texts, Kind.PER)
    assert len({described(names, i) for i in range(names.size)}) == 1


def test_vietnamese_marks_are_kept_only_where_they_tell_names_apart():
    names = parse("Trần Văn Dũng / Trần Văn Dụng / Phạm Thị Huệ / Pham Thi Hue", Kind.PER)
    assert described(names, 0) != described(names, 1)
    assert described(names, 2) == described(names, 3)


def test_sex_comes_from_a_title_before_a_given_name():
    names = parse(
        "Mrs. Edmund Tarrow / Edmund Tarrow / Margaret / Volkova A. Petrovna / Mr. and Mrs. Kell / Dr. Kell", 0
    )
    assert np.sign(names.sex.round(1)).tolist() == [1, -1, 1, 1, 0, 0]


def test_a_place_has_one_number_in_every_language():
    place = parse("Germany / Allemagne / 德国 / the U.K. / Britain / Texas / Tex. / Niger / Nigeria / Arden", 2).place
    assert place[0] == place[1] == place[2] and place[3] == place[4] and place[5] == place[6]
    assert len(set(place[:-1])) == 5 and place[-1] == -1 and place[:-1].min() >= 0


def test_each_name_has_its_own_kind():
    names = parse(
        "Ada Kell / Owen Farrow / Sen. Ilse Marrow / Varnex Growth Fund LP / Portugal / 天元律师事务所 / 李华"
    )
    assert [Kind(kind).name for kind in names.kind] == ["PER", "PER", "PER", "ORG", "LOC", "ORG", "PER"]


@pytest.mark.parametrize(
    ("others", "kind"), [("Varnex Ltd / Halden Inc.", Kind.ORG), ("Mr. Kell / Ms. Voss", Kind.PER)]
)
def test_an_unclear_name_is_of_its_lists_kind(others, kind):
    assert parse(f"Quilvane / {others}").kind[0] == kind


def test_a_short_form_is_of_its_full_forms_kind():
    names = parse("Quilvane / Quilvane Shipping Ltd / Mr. Kell / Ms. Voss / Dr. Ada Pike / Pike")
    assert [Kind(kind).name for kind in names.kind] == ["ORG", "ORG", "PER", "PER", "PER", "PER"]


def test_a_list_may_put_every_surname_first():
    others = "Johnson Mary / Miller Peter / Wilson Susan / Brown Robert / Davis Linda / Garcia Maria"
    assert described(parse(f"Zwolin Dovi / {others}", Kind.PER)) == "given dovi, family zwolin"


def test_seed_words_teach_titles():
    names = parse("Voivode Tarrow", Kind.PER, known_roles={"voivode": Role.OFFICE})
    assert described(names) == "office voivode, family tarrow"


def test_seed_words_teach_chinese_titles_and_surnames():
    names = parse("禤文远掌柜", Kind.PER, known_roles={"掌柜": Role.OFFICE, "禤": Role.FAMILY})
    assert described(names) == "office 掌柜, given 文远, family 禤"


def test_a_saved_parser_reads_new_names_alike(tmp_path):
    texts = ["M. Jacques Roy", "Jörg Voss", "让·杜瓦", "Anne-Sophie Roy", "Anne Sophie Roy", "Varnex Ltd"]
    parser = Parser.fit(texts, np.full(len(texts), -1))
    np.savez(tmp_path / "parser.npz", **parser.to_arrays())
    loaded = Parser.from_arrays(np.load(tmp_path / "parser.npz"))
    assert loaded == parser
    names = loaded.parse(["M. Joerg Voss", "杜瓦"], np.zeros(2))
    assert [described(names, 0), described(names, 1)] == ["salutation mr, given jorg, family voss", "lone 杜瓦"]


PIECES = "Mr. M. King van der al- de Kell Ada J.R. V of the Ltd , ( ) \" - & 3rd 1901 née Kim ho- 王 总统 · 公司 ¬ é 's"


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(PIECES.split()), max_size=6).map(" ".join) | st.text(max_size=8), max_size=60))
def test_any_text_parses(texts):
    for kind in -1, Kind.PER, Kind.LOC:
        names = Parser.fit(texts, np.full(len(texts), kind)).parse(texts, np.full(len(texts), kind))
        assert names.size == len(texts) and len(names.role) == len(names.form) == len(names.tokens.values)
        assert all(names.words[word] for word in names.tokens.values)


def test_word_facts():
    facts = word_facts(["margaret", "johnson", "window", "zzyzxq"])
    assert (facts.given > facts.family).tolist() == [True, False, False, False]
    assert facts.ordinary.tolist() == [False, False, True, False]
    assert {("william", "wm"), ("margaret", "peggy"), ("francisco", "paco")} <= set(nickname_pairs())


def test_no_title_is_listed_for_both_sexes():
    male, female = (conventions.words(f"salutation.{sex}", f"office.{sex}") for sex in ("male", "female"))
    assert not male & female


def test_a_word_that_no_list_holds_is_not_read_as_an_empty_name():
    names = parse("Zzyzxq /  / 王小明", Kind.PER)
    assert names.tokens.lengths.tolist() == [1, 0, 2]
