"""Ways of writing a name. Each kind has more than one example, so that a rule cannot fit just one."""

import unicodedata
from unittest.mock import ANY

import pandas as pd
import pytest

import canon

DECOMPOSED = unicodedata.normalize("NFD", "Renée Ault")


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        ("Edmund Tarrow / Edmund / Mr. Tarrow / Tarrow", {"title": "Mr.", "first": "Edmund", "last": "Tarrow"}),
        ("Ms. Quill / Quill / Beatrix Quill / Beatrix", {"title": "Ms.", "first": "Beatrix", "last": "Quill"}),
        ("Ivo Brandt / Brandt's / Brandt’s", {"first": "Ivo", "last": "Brandt"}),
        ("Agnes Moss / Moss' / Agnes Moss's", {"first": "Agnes", "last": "Moss"}),
        (
            "Halloran, Petra Louise / Petra Halloran / PETRA HALLORAN",
            {"first": "Petra", "middle": "Louise", "last": "Halloran"},
        ),
        ("OTTO MCBRIDE / otto mcbride / McBride, Otto", {"first": "Otto", "last": "McBride"}),
        (f"Renée Ault / {DECOMPOSED} / Renee Ault", {"first": "Renée", "last": "Ault"}),
        ("Jose Nunez / Jose Nunez / José Núñez", {"first": "José", "last": "Núñez"}),
        ('Margaret Voss / Peggy Voss / Margaret "Peggy" Voss', {"first": "Margaret", "last": "Voss"}),
        ("William Oakes / Bill Oakes / William Oakes", {"first": "William", "last": "Oakes"}),
        (
            "Ludwig van der Aster / van der Aster / Dr. van der Aster",
            {"title": "Dr.", "first": "Ludwig", "last": "van der Aster"},
        ),
        ("Edmund Tarrow, PhD / Edmund Tarrow / Tarrow", {"first": "Edmund", "last": "Tarrow"}),
        ("Edmund Tarrow, M.D. / Edmund Tarrow M.D. / Tarrow", {"first": "Edmund", "last": "Tarrow"}),
        ("Lindqvist K. / Katherine Lindqvist / Lindqvist KB", {"first": "Katherine", "last": "Lindqvist"}),
        ("Oakes A / Agnes Oakes", {"first": "Agnes", "last": "Oakes"}),
        ("Earl Voss / Voss / Mr. Voss", {"title": "Mr.", "first": "Earl", "last": "Voss"}),
        ("Dean Oakes / Oakes", {"first": "Dean", "last": "Oakes"}),
        ("the Earl of Arden / Earl of Arden", {"title": "Earl of", "last": "Arden"}),
        ("Mr. and Mrs. Farrow", {"title": "Mr. and Mrs.", "last": "Farrow"}),
        ("Xu Weilan / Xu / President Xu", {"title": "President", "first": "Weilan", "last": "Xu"}),
        ("Oakes Agnes / Agnes Oakes", {"first": "Agnes", "last": "Oakes"}),
        ("Kurozawa Hideko / Hideko Kurozawa / Kurozawa", {"first": "Hideko", "last": "Kurozawa"}),
        ("Kim Dae-won / Kim Dae Won / Mr. Kim", {"title": "Mr.", "first": "Dae-won", "last": "Kim"}),
        ("Jean-Luc Varenne / Jean Luc Varenne / J.-L. Varenne", {"first": "Jean-Luc", "last": "Varenne"}),
        ("Otto McBride / Mc Bride", {"first": "Otto", "last": "McBride"}),
        ("Wm. Oakes / William Oakes", {"first": "William", "last": "Oakes"}),
        ("Charles Voss / Chas. Voss / Charles Voss", {"first": "Charles", "last": "Voss"}),
        ("Ada Kell, CEO / Ada Kell", {"title": "CEO", "first": "Ada", "last": "Kell"}),
        ("Owen Farrow, President of Varnex / Farrow", {"first": "Owen", "last": "Farrow"}),
        ("Lena Voss, a lawyer / Voss / Lena Voss, 42", {"first": "Lena", "last": "Voss"}),
        ("Rep. Ilse Marrow, D-Vt. / Marrow", {"title": "Rep.", "first": "Ilse", "last": "Marrow"}),
        ("Petra Halloran (Varnex) / Petra Halloran et al. / Halloran", {"first": "Petra", "last": "Halloran"}),
        ("Ada Kell née Voss / Ada Kell", {"first": "Ada", "last": "Kell"}),
        ("Alden Dunmore (Jr.) / Dunmore", {"first": "Alden", "last": "Dunmore", "suffix": "Jr."}),
        ("王小明（北京） / 王小明", {"first": "小明", "last": "王"}),
        ("her rival, Owen Farrow / the late Owen Farrow", {"first": "Owen", "last": "Farrow"}),
        ("poor Harriet / Harriet Oakes", {"first": "Harriet", "last": "Oakes"}),
        ("ex-President Kell / Ada Kell", {"title": "ex-President", "first": "Ada", "last": "Kell"}),
        ("Lt.-Col. Voss / Lena Voss", {"title": "Lt.-Col.", "first": "Lena", "last": "Voss"}),
        ("Inspector Quill / Otto Quill", {"title": "Inspector", "first": "Otto", "last": "Quill"}),
        ("Senate Minority Leader Ivo Brandt", {"title": "Senate Minority Leader", "first": "Ivo", "last": "Brandt"}),
        ("M. Varenne / Monsieur Varenne / Odo Varenne", {"title": ANY, "first": "Odo", "last": "Varenne"}),
        ("Elena Soler Vidal / Elena Soler / Soler", {"first": "Elena", "last": "Soler Vidal"}),
        (
            "Mateo Ibarra Roig / Ibarra Roig / Sr. Ibarra",
            {"title": "Sr.", "first": "Mateo", "last": "Ibarra Roig"},
        ),
        ("W. Tobias Wren / Tobias Wren / Wren", {"first": "Tobias", "middle": "W.", "last": "Wren"}),
        ("F. Otto Quill / Francis Otto Quill", {"first": "Francis", "middle": "Otto", "last": "Quill"}),
        ("陈大文 / 陳大文 / 陈大文", {"first": "大文", "last": "陈"}),
        ("北京大学教授张维新 / 张维新", {"title": "教授", "first": "维新", "last": "张"}),
        ("米歇尔·塔罗 / 米歇尔", {"first": "米歇尔", "last": "塔罗"}),
        ("Kim Dae-won / Mr. Kim", {"title": "Mr.", "first": "Dae-won", "last": "Kim"}),
        ("Alden Dunmore, Jr. / Alden Dunmore Jr / Dunmore", {"first": "Alden", "last": "Dunmore", "suffix": "Jr."}),
        (
            "Katherine Lindqvist / Katherine Lindqvist / Katherine Lindqvsit",
            {"first": "Katherine", "last": "Lindqvist"},
        ),
    ],
)
def test_one_person_makes_one_row(mentions_of, cells_of, names, cells):
    result = canon.infer(mentions_of(names))
    assert len(result.table) == 1
    assert cells_of(result, names.split(" / ")[0]) == cells


@pytest.mark.parametrize(
    ("names", "shown"),
    [
        ("Halloran, Petra Louise / Petra Halloran / PETRA HALLORAN", "Petra Halloran"),
        (f"Renée Ault / {DECOMPOSED} / Renee Ault", "Renée Ault"),
        ("Brandt's / Ivo Brandt / Brandt’s / Brandt's", "Ivo Brandt"),
        ("Captain Quill / Quill", "Captain Quill"),
        ("poor Harriet / poor Harriet / Harriet Oakes", "Harriet Oakes"),
        ("Lt. Col. Ada Kell / Colonel Kell", "Ada Kell"),
    ],
)
def test_a_row_is_shown_by_its_best_spelling(mentions_of, names, shown):
    assert canon.infer(mentions_of(names)).table["display_name"].tolist() == [shown]


@pytest.mark.parametrize(("others", "first"), [("Ivo Carter / President Carter", "Carter"), ("Mrs. Edward", "Edward")])
def test_a_name_is_not_turned_round_on_weak_evidence(mentions_of, cells_of, others, first):
    result = canon.infer(mentions_of(f"{others} / {first} Zwolin"))
    assert cells_of(result, f"{first} Zwolin") == {"first": first, "last": "Zwolin"}


@pytest.mark.parametrize("names", ["the Farrows / Farrows / Lena Farrow", "The Tarrows / Edmund Tarrow"])
def test_a_family_is_not_one_of_its_members(mentions_of, names):
    assert len(canon.infer(mentions_of(names)).table) == 2


def test_a_seed_with_no_mentions_is_shown_by_its_name_alone(mentions_of):
    seeds = pd.DataFrame({"title": ["Sen."], "first": ["Tobias"], "last": ["Wren"], "party": ["Green"]})
    assert "Tobias Wren" in canon.infer(mentions_of("Ada Kell"), seeds).table["display_name"].tolist()


def test_teams_with_no_type_are_not_read_as_people(mentions_of):
    seeds = pd.DataFrame({"first": ["Ada"], "last": ["Kell"], "city": ["Ansel"], "team": ["Herons"]})
    assert canon.infer(mentions_of("Ada Kell / Kell"), seeds).table["team"].tolist() == ["Herons"]
    with pytest.raises(canon.InputError, match=r"Ansel Herons.*type column"):
        canon.infer(mentions_of("Ada Kell / Ansel Herons"), seeds)


def test_both_apostrophes_are_one(mentions_of):
    table = canon.infer(mentions_of("Niamh O’Varra / Niamh O'Varra / O'Varra")).table
    assert table["first"].tolist() == ["Niamh"]
    assert table["last"][0] in ("O’Varra", "O'Varra")


def test_a_particle_joins_the_surname_unless_it_is_a_given_name(mentions_of, cells_of):
    result = canon.infer(mentions_of("Odile de Varenne / Captain de Varenne / de Varenne / Van Luong"))
    assert len(result.table) == 2
    assert cells_of(result, "de Varenne") == {"title": "Captain", "first": "Odile", "last": "de Varenne"}
    assert cells_of(result, "Van Luong") == {"first": "Van", "last": "Luong"}


def test_a_nickname_is_kept_as_a_variant(mentions_of):
    variants = canon.infer(mentions_of('Margaret Voss / Peggy Voss / Margaret "Peggy" Voss')).variants
    assert set(variants.loc[variants["column"] == "first", "value"]) == {"Margaret", "Peggy"}


@pytest.mark.parametrize(
    "names",
    [
        "Alden Dunmore Jr. / Alden Dunmore III",
        "Alden Dunmore Jr. / Alden Dunmore Sr.",
        "King Edmund VII / King Edmund VIII",
        "Owen Walker Farrow / Mr. Walker",
        "Corin W. Ashby / Corin H.W. Ashby",
        "Mr. Farrow / Mrs. Farrow",
        "Owen Farrow / Mrs. Farrow",
        "Mark Tolland / Mary Tolland",
        "Tim Tolland / Tom Tolland",
        "Jane Voss / June Voss",
        "中国医生协会 / 中国律师协会",
        "天元律师事务所 / 海诚律师事务所",
    ],
)
def test_conflicting_parts_make_two_rows(mentions_of, names):
    assert len(canon.infer(mentions_of(names)).table) == 2


def chances(result, mention):
    """The probability of each row for a mention, by the row's first name."""
    first = result.table.set_index("entity")["first"]
    options = result.alternatives(mention)
    return dict(zip(options["entity"].map(first), options["probability"], strict=True))


def test_a_couple_is_two_rows_and_their_surname_is_uncertain(mentions_of, cells_of):
    result = canon.infer(mentions_of("Mr. Owen Farrow / Mrs. Lena Farrow / Mr. Farrow / Mrs. Farrow / Farrow"))
    assert len(result.table) == 2
    assert cells_of(result, "Mr. Farrow") == {"title": "Mr.", "first": "Owen", "last": "Farrow"}
    assert cells_of(result, "Mrs. Farrow") == {"title": "Mrs.", "first": "Lena", "last": "Farrow"}
    assert result.mentions["probability"][:4].min() > 0.9
    assert result.mentions["probability"][4] < 0.9
    assert min(chances(result, 4)[name] for name in ("Owen", "Lena")) > 0.1


def test_an_initial_does_not_join_two_given_names(mentions_of):
    result = canon.infer(mentions_of("Ada Kell / A. Kell / Aron Kell"))
    assert sorted(result.table["first"]) == ["Ada", "Aron"]
    assert result.mentions["probability"][1] < 0.9
    assert min(chances(result, 1)[name] for name in ("Ada", "Aron")) > 0.1


def test_a_surname_follows_the_person_named_in_its_document(mentions_of):
    result = canon.infer(mentions_of("Ada Kell / Kell", "Aron Kell / Kell", "Ada Kell / Ms. Kell"))
    ada, own, aron, other, *again = result.mentions["entity"]
    assert (own, other, again) == (ada, aron, [ada, ada])
    assert ada != aron


@pytest.mark.parametrize("title", ["Mr.", "Mrs."])
def test_an_unknown_word_after_a_salutation_is_a_surname(mentions_of, cells_of, title):
    result = canon.infer(mentions_of(f"{title} Elton / Harriet Smith / {title} Elton"))
    assert cells_of(result, f"{title} Elton") == {"title": title, "last": "Elton"}


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        ("Sen. Ilse Marrow / Former Sen. Ilse Marrow", {"title": "Sen.", "first": "Ilse", "last": "Marrow"}),
        ("Mary-Jane Ault-Brandt / Mary Jane Ault Brandt", {"first": "Mary-Jane", "last": "Ault-Brandt"}),
    ],
)
def test_no_word_fills_two_cells(mentions_of, cells_of, names, cells):
    assert cells_of(canon.infer(mentions_of(names)), names.split(" / ")[0]) == cells


@pytest.mark.parametrize("names", ["A. Kell / Aron Kell", "A. Kell / A. Kell / Aron Kell"])
def test_a_row_is_not_shown_by_an_initial_if_it_has_the_name(mentions_of, names):
    assert canon.infer(mentions_of(names)).table["display_name"].tolist() == ["Aron Kell"]


def test_organisations_that_share_a_word_stay_apart(mentions_of):
    mentions = mentions_of(*["Vox News / KBS News / Congress / Congressional Audit Office"] * 6)
    result = canon.infer(mentions, canon.preset("organisations"))
    assert sorted(result.table["name"]) == ["Congress", "Congressional Audit Office", "KBS News", "Vox News"]


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        ("Tarrow & Voss / T&V / Bank of Arden / BofA", 2),
        ("Varnex Intl Ltd / Varnex International Limited / Univ. of Arden / University of Arden", 2),
        ("Department of Fisheries / Fisheries Department / DOF", 1),
        ("Arden University / Thomas Arden University", 2),
    ],
)
def test_short_forms_of_organisations(mentions_of, names, rows):
    assert len(canon.infer(mentions_of(names), canon.preset("organisations")).table) == rows


@pytest.mark.parametrize("types", [{}, {"type": "Organization"}])
def test_a_list_of_companies_needs_no_seeds(types):
    mentions = pd.DataFrame({"mention": ["Varnex Ltd", "VARNEX LIMITED", "Quillon Inc.", "Quillon"], **types})
    assert canon.infer(mentions).table["name"].tolist() == ["Varnex", "Quillon"]


def test_a_word_before_several_full_names_is_no_name(mentions_of):
    result = canon.infer(mentions_of("All-Star Dovi Kell / All-Star Bexa Voss", "Dovi Kell / Bexa Voss"))
    assert sorted(result.table["first"]) == ["Bexa", "Dovi"]


def test_a_stray_last_word_does_not_become_the_surname(mentions_of, cells_of):
    result = canon.infer(mentions_of("Otto Quill Speaks / Quill", *["Otto Quill / Quill"] * 4))
    assert cells_of(result, "Otto Quill") == {"first": "Otto", "last": "Quill"}


def test_types_and_document_ids_may_be_written_loosely():
    mentions = pd.DataFrame({"mention": ["Ada Kell", "Kell"], "type": ["PER.", "Ｐｅｒｓｏｎ"], "doc_id": " 1"})
    result = canon.infer(mentions, documents=pd.DataFrame({"doc_id": ["1"], "text": ["Ada Kell. Kell."]}))
    assert result.table[["first", "last"]].to_numpy().tolist() == [["Ada", "Kell"]]


def test_misuse_of_the_api_is_named(mentions_of):
    result = canon.infer(mentions_of("Ada Kell"))
    for call in lambda: canon.infer(["Ada"]), lambda: result.cell("e9", "first"), lambda: result.with_threshold(5):
        with pytest.raises(canon.InputError):
            call()


def test_a_daughter_is_not_her_mother(mentions_of):
    passages = ["Nora Pell / Nora", *["Nora / Mrs. Pell"] * 12, *["Nora"] * 8, *["Nora / Miss Pell"] * 2]
    result = canon.infer(mentions_of(*passages))
    row = dict(zip(result.mentions["mention"], result.mentions["entity"], strict=True))
    assert row["Nora"] == row["Miss Pell"] != row["Mrs. Pell"]
