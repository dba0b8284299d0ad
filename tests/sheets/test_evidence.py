"""A table's other columns as evidence, through `canon.infer` and `canon run`."""

import importlib
import json
import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import canon
from canon.cli import cli
from canon.review.records import match_records

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
invented, hard = map(importlib.import_module, ["invented_sheets", "hard_sheets"])


def sheet(*lines, **same):
    rows = [[cell.strip() for cell in line.split("|")] for line in lines]
    return pd.DataFrame(rows, columns=["mention", *"abcde"[: len(rows[0]) - 1]]).assign(**same)


def infer(table, evidence=None, **rest):
    return canon.infer(table, settings=canon.Settings(canon.DocumentSettings(evidence=evidence)), **rest)


def grouping(result):
    return pd.factorize(result.mentions["entity"])[0].tolist()


def f1(table, result):
    both = pd.DataFrame({"gold": table["gold_entity"], "found": grouping(result), "one": 1})
    shared, gold, found = (both.groupby(by)["one"].transform("size") for by in (["gold", "found"], "gold", "found"))
    return 2 / (1 / (shared / gold).mean() + 1 / (shared / found).mean())


def learned(result):
    return {line["column"]: line for line in result.info["columns"]}


@pytest.fixture(scope="module")
def gifts():
    return invented.gifts(1200, seed=3)


@pytest.fixture(scope="module")
def whole(gifts):
    return infer(gifts)


SMALL = {
    "namesakes": (sheet("Mary Jones | 14.07.1962", "M. Jones | 1962-07-14", "Mary Jones | 03.01.1991"), [0, 0, 1]),
    "rare namesakes": (sheet("Odile Varnhagen | 1931-02-09", "Odile Varnhagen | 1984-10-27"), [0, 1]),
    "a marriage": (
        sheet("Lena Roth | lr@example.com", "Lena Okafor | LR@example.com", "Emeka Okafor | eo@example.com"),
        [0, 0, 1],
    ),
    "a couple": (
        sheet(
            "Paul Varga | 8 Mill Lane | 94110 | 415 555 0117 | vargas@example.org",
            "Irene Varga | 8 Mill Lane | 94110 | 415 555 0117 | vargas@example.org",
            "Varga, Irene | 8 Mill Ln | 94110 | 4155550117 | ",
            "Tom Reyes | 91 Quay Road | 10027 | 212 555 0160 | tr@example.org",
        ),
        [0, 1, 1, 2],
    ),
    "father and son": (
        sheet(
            "Hugh Delacourt | 8 Mill Lane", "Hugh Delacourt Jr. | 8 Mill Lane", "Hugh Delacourt Sr. | 8 Mill Lane",
            "Tom Reyes | 91 Quay Road",
        ),
        None,
    ),
    "countries": (
        sheet("Delta Cement Ltd | Kenya", "Delta Cement | Kenya", "Delta Cement | Peru", type="ORG"),
        [0, 0, 1],
    ),
    "firms in one building": (
        sheet("Delta Cement | 5 Bank St", "Orchid Air | 5 Bank St", "Orchid Air Ltd | 5 Bank St.", "Vox AG | 7 Elm Rd"),
        [0, 1, 1, 2],
    ),
    "a person and their trust": (
        sheet("Ida Moss | 8 Mill Lane", "Ida Moss Foundation | 8 Mill Ln", "Moss Ltd | 8 Mill Ln", "Tom Ng | 1 Elm Rd"),
        [0, 1, 2, 3],
    ),
    "member ids": (sheet("Lena Roth | M-4471", "Lena Okafor | M-4471", "Lena Roth | M-9018"), [0, 0, 1]),
    "batch ids": (sheet("William Osei | B-4471", "Greta Lund | B-4471", "Bill Osei | B-9018"), [0, 1, 0]),
    "a common name with two homes": (
        sheet("James Wilson | jw@example.org | 14 Elm St | 10027", "James Wilson | jim@example.net | 9 Oak St | 94110"),
        [0, 1],
    ),
    "a rare name with two mailboxes": (
        sheet("Odile Varnhagen | ov@example.org", "Odile Varnhagen | odile@example.net", "Al Ng | al@example.com"),
        [0, 0, 1],
    ),
    "a child with a parent's name": (
        sheet(
            "Henry Walsh | | 8 Mill Lane | hw@example.org | 415 555 0117",
            "Henry Walsh | 1948-02-11 | 8 Mill Lane | | ",
            "Henry Walsh | 1979-09-23 | 8 Mill Lane | | ",
            "Tom Reyes | 1971-01-09 | 3 Quay Rd | tr@example.org | 212 555 0160",
        ),
        None,
    ),
    "twins": (
        sheet("Anna Berg | 1990-05-04 | 8 Mill Ln", "Clara Berg | 1990-05-04 | 8 Mill Ln", "Al Ng | | 3 Elm Rd"),
        [0, 1, 2],
    ),
    "placeholders": (
        sheet(
            "Grace Obi | 1900-01-01 | none@example.org",
            "Grace Tan | 1/1/1900 | none@example.org",
            "Grace Obi | 1975-06-02 | go@example.org",
            "Sam Hill | 1982-03-14 | sh@example.net",
        ),
        [0, 1, 0, 2],
    ),
    "no name": (sheet("Anonymous | ", "Anonymous | ", "Al Ng | 1 Elm Rd", "Bo Li | 8 Mill Lane"), [0, 1, 2, 3]),
    "an office's mailbox": (
        sheet("Susan Park | info@example.org", "Susan Diaz | info@example.org", "Leo Grant | info@example.org"),
        [0, 1, 2],
    ),
    "a marriage in two rows": (sheet("Julia Brandt | jb@example.org", "Julia Keller | jb@example.org"), [0, 0]),
    "ids in a series": (sheet("Chris Taylor | E-1041", "Chris Taylor | E-1042", "C. Taylor | E-1041"), [0, 1, 0]),
    "institutes": (
        sheet("Li Chen | Fudan University", "L. Chen | Fudan Univ.", "Li Chen | University of Toronto"), [0, 0, 1]
    ),
    "names of one country": (
        sheet("Vertex Mining Corp | USA", "Vertex Mining | United States", "Orchid Air | France"), [0, 0, 1]
    ),
    "an old ledger": (
        sheet("Ida Quill | 1998-01-03", "Ida Quill | 2001-03-09", "Ida Quill | 2004-06-01", "Al Ng | 1999-01-03"),
        [0, 0, 0, 1],
    ),
    "transactions": (
        sheet(
            "William Osei | 70311 | $20 | 3 May 2025 | card",
            "Bill Osei | 70312 | $150 | 9 June 2025 | cheque",
            "OSEI, WILLIAM | 70319 | $35 | 1 July 2026 | cash",
            "Greta Lund | 70320 | $20 | 3 May 2025 | card",
        ),
        [0, 0, 0, 1],
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", SMALL)
def test_small_sheets(case):
    table, wanted = SMALL[case]
    found = grouping(infer(table))
    assert found == wanted if wanted else found[1] != found[2] and found[0] in found[1:3]


@pytest.mark.parametrize(
    ("kind", "rows", "least"),
    [("namesakes, home only", 300, 0.95), ("each namesake once", 40, 0.97), ("donors who often move", 300, 0.97),
     ("twins", 1200, 0.99), ("placeholders", 120, 0.98)],
)  # fmt: skip
def test_sheets_that_tempt_into_sure_mistakes(kind, rows, least):
    table = hard.SHEETS[kind](rows, 11).reset_index(drop=True)
    assert f1(table, infer(table)) > least


def test_a_date_that_many_families_have_is_a_placeholder():
    table = hard.overwritten(150, 2, 0.3, {"born": "1955-05-05"})
    assert "1955-05-05" not in infer(table).cells["value"].tolist()


def branches():
    """Twelve firms' names, each with two addresses."""
    names = [f"{founder} {trade} Ltd" for founder in ("Kell", "Varga", "Osei", "Lund") for trade in hard.TRADES[:3]]
    homes = invented.gifts(200, seed=4, couples=0).query("street != ''").drop_duplicates("gold_entity")["street"]
    return pd.DataFrame({"mention": names * 2, "street": homes.iloc[:24].to_numpy()})


def test_answers_teach_what_a_column_is_worth():
    table = branches()
    last = [11, 23]
    same = infer(table, ("street",), constraints=[canon.Same((n, n + 12)) for n in range(8)])
    apart = infer(table, ("street",), constraints=[canon.Different(n, n + 12) for n in range(8)])
    assert same.mentions["entity"][last].nunique() == 1
    assert apart.mentions["entity"][last].nunique() == 2


def test_the_queue_asks_about_all_of_a_rows_records_at_another_address():
    table = sheet(
        *[f"Kell Nursery | 8 Mill Lane | 415 555 0117 | {zip_}" for zip_ in ("94110", "94110", "94110", "")],
        *[f"Kell Nursery | 91 Quay Road | 415 555 0117 | {zip_}" for zip_ in ("94110", "")],
        "Orchid Air | 1 Elm Road | 212 555 0160 | 10027",
    )
    assert canon.review_queue(infer(table))[0].left.mentions.tolist() == [4, 5]


def test_columns_remove_most_errors(gifts, whole):
    assert 1 - f1(gifts, whole) < (1 - f1(gifts, infer(gifts, ()))) / 2


def test_columns_of_the_gift_are_left_out_and_change_nothing(gifts, whole):
    assert [heading for heading, line in learned(whole).items() if not line["used"]] == invented.GIFT_COLUMNS
    table = gifts[["mention", *invented.GIFT_COLUMNS]]
    twice = pd.concat([table, table], ignore_index=True)
    assert grouping(infer(twice)) == grouping(infer(twice[["mention"]]))


def test_a_personal_column_that_is_shuffled_is_left_out(gifts):
    table = gifts[["mention"]].assign(born=gifts["born"].sample(frac=1, random_state=0).to_numpy())
    assert not learned(infer(table))["born"]["used"]


def test_couples_stay_apart_and_movers_together_with_only_their_homes(gifts):
    result = infer(gifts[["mention", *invented.HOME_COLUMNS]])
    assert f1(gifts, result) > 0.975
    assert learned(result)["city"]["follows"] in ("zip", "street", "phone")


def test_a_repeated_column_does_not_count_twice(gifts):
    table = gifts[["mention", "zip"]]
    repeated = infer(table.assign(copy=table["zip"], reversed=table["zip"].str[::-1]))
    assert learned(repeated)["copy"]["reason"] == "It repeats “zip”."
    once, both = infer(table).options["zip"], repeated.options[["zip", "reversed"]].sum(axis=1)
    assert both[both > 0].median() == pytest.approx(once[once > 0].median(), abs=0.5)


def test_error_rates_are_recovered(gifts, whole):
    # Each of two cells is mistyped 3% of the time.
    assert learned(whole)["born"]["same"] == pytest.approx(0.95, abs=0.03)
    assert learned(whole)["born"]["weight"] > learned(whole)["zip"]["weight"] > learned(whole)["state"]["weight"] > 0


def test_a_rare_value_counts_for_more():
    names = invented.gifts(400, seed=1, each=1).drop_duplicates("gold_entity")["mention"].iloc[:60].tolist()
    table = pd.DataFrame({"mention": names * 2, "a": (["Kenya"] * 59 + ["Peru"]) * 2})
    table.loc[60:, "mention"] = table["mention"].iloc[60:].str.upper()
    result = infer(table)
    weight = result.options.drop_duplicates("group").set_index("group")["a"]
    assert weight[result.group[119]] > weight[result.group[60]] + 2


def test_neither_headings_nor_labels_matter(gifts, whole):
    blind = gifts.drop(columns="gold_entity").set_axis(
        ["mention", *(f"c{i}" for i in range(gifts.shape[1] - 2))], axis=1
    )
    assert grouping(infer(blind)) == grouping(whole)
    with pytest.raises(canon.InputError, match="gold_entity"):
        infer(gifts, ("gold_entity",))


def test_used_columns_have_cells_with_a_posterior_and_terms():
    table = sheet(*["Odile Varnhagen | 1931-02-09 | 8 Mill Lane"] * 2, "Tom Reyes | 1984-10-27 | 1 Elm Road")
    table.loc[1, "b"] = "91 Quay Road"
    result = infer(table.rename(columns={"b": "last"}))
    entity = result.mentions["entity"][0]
    row = result.table.set_index("entity").loc[entity]
    assert (row["last"], row["a"]) == ("Varnhagen", "1931-02-09")
    cell = result.cells.query("entity == @entity and column == 'input_last'").set_index("value")["probability"]
    assert cell.to_dict() == pytest.approx({"8 Mill Lane": 0.5, "91 Quay Road": 0.5}, abs=0.2)
    assert result.terms == ["name", "popularity", "a", "last", "calibration"]


def test_decisions_and_seeds_hold():
    table = sheet(
        "Mary Jones | 1962-07-14", "M. Jones | 1962-07-14", "Mary Jones | 1991-01-03", "May Jones | 1991-01-03"
    )
    assert grouping(infer(table, constraints=[canon.Same((1, 2))]))[:3] == [0, 0, 0]
    assert grouping(infer(table, constraints=[canon.Different(0, 1)]))[:3] == [0, 1, 2]
    seeds = pd.DataFrame({"entity": ["m"], "first": ["Odile"], "last": ["Varnhagen"]})
    seeded = infer(sheet("Odile Varnhagen | 1931-02-09", "Tom Reyes | 1984-10-27"), seeds=seeds)
    assert (seeded.mentions["entity"] == "m").tolist() == [True, False]


def test_a_saved_run_scores_new_records(tmp_path):
    table = sheet("Mary Jones | 1962-07-14 | mj@example.org", "Mary Jones | 1991-01-03 | mary@example.net")
    canon.save_result(infer(table), tmp_path / "run")
    result = canon.load_result(tmp_path / "run")
    new = sheet("M. Jones | 3 Jan 1991 | ", "Mary Okafor | 14.7.1962 | MJ@example.org", "Mary Jones | 1940-05-30 | ")
    record, row, terms = match_records(result, new)
    likely = terms.sum(axis=1) > 0
    assert list(zip(record[likely], row[likely], strict=True)) == [(0, result.state.row[1]), (1, result.state.row[0])]
    assert grouping(canon.extend(result, new)) == [0, 1, 1, 0, 2]


def test_added_records_are_placed_about_as_well_as_in_one_run(gifts, whole):
    grown = canon.extend(infer(gifts.iloc[:1000]), gifts.iloc[1000:])
    assert f1(gifts, grown) > f1(gifts, whole) - 0.003
    assert grown.columns == whole.columns


def test_the_command_says_what_it_used_and_takes_a_choice(tmp_path):
    SMALL["namesakes"][0].rename(columns={"a": "Born"}).assign(Gift=[1, 2, 3]).to_csv(tmp_path / "in.csv", index=False)

    def run(*options):
        return CliRunner().invoke(cli, ["run", str(tmp_path / "in.csv"), "--out", str(tmp_path / "o"), *options])

    assert "Evidence: the name, Born (early date).\nLeft out: Gift." in run().output
    assert "Left out: Born." in run("--overwrite", "--evidence", "gift").output
    assert json.loads((tmp_path / "o/run.json").read_text())["settings"]["options"]["evidence"] == ["Gift"]
    assert "2 entities" not in run("--overwrite", "--no-evidence").output
    assert run("--overwrite", "--no-evidence", "--evidence", "Born").exit_code != 0
