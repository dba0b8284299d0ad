import copy
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from canon.corpus.seeds import preset
from canon.errors import InputError
from canon.models.base import Schedule
from canon.models.constraints import Different, NotEntity, Same
from canon.models.paper.explain import TERMS
from canon.models.paper.settings import SWITCHES, PaperSettings
from canon.sampling.driver import infer
from canon.sampling.settings import Settings

FIRST = ["Ada", "Ivo", "Petra", "Owen", "Lena", "Alden", "Niamh", "Edmund"]
LAST = ["Kell", "Brandt", "Halloran", "Farrow", "Voss", "Dunmore", "Ault", "Tarrow"]
SEEDS = pd.DataFrame({"first": ["Ada", "Ivo"], "last": ["Kell", "Brandt"], "title": ["Dr.", ""]})


@pytest.fixture
def news():
    """Eight people, each named in full, by surname and with a title, among words of their own."""
    rng = np.random.default_rng(0)
    rows = [
        (name, " ".join(f"w{word}" for word in rng.integers(5 * person, 5 * person + 9, 5)), person)
        for person, (first, last) in enumerate(zip(FIRST, LAST, strict=True))
        for name in [f"{first} {last}"] * 6 + [last] * 6 + [f"Dr. {last}"] * 2
    ]
    return pd.DataFrame(rows, columns=["mention", "left", "person"]).sample(frac=1, random_state=0, ignore_index=True)


def run(mentions, seeds=None, **options):
    frame = mentions if isinstance(mentions, pd.DataFrame) else pd.DataFrame({"mention": mentions})
    return infer(frame, seeds, settings=Settings(PaperSettings(**options), sweeps=120))


def sweeps(model, state, rng, numbers):
    for number in numbers:
        yield model.sweep(state, rng, number, Schedule(1000, 0, 1))


@pytest.mark.parametrize(
    "seeds", [SEEDS, SEEDS[:0], None, SEEDS.assign(first=["Zed", "Yan"], last=["Quill", "Moor"], title="")]
)
def test_the_table_is_recovered_with_good_seeds_no_seeds_and_unmentioned_seeds(news, seeds):
    table = run(news, seeds).table
    found = table[table.mention_count > 5]
    assert sorted(zip(found["first"], found["last"], strict=True)) == sorted(zip(FIRST, LAST, strict=True))
    assert set(found.title) == {"Dr."}


def test_columns_with_unknown_names_are_taken_in_reading_order(news):
    table = run(news[~news.mention.str.startswith("Dr.")], pd.DataFrame(columns=["x", "y"])).table
    assert set(zip(FIRST, LAST, strict=True)) <= set(zip(table.x, table.y, strict=True))


def test_a_seed_cell_of_several_words_is_one_value():
    mentions = pd.DataFrame({"mention": ["Port Ansel Sea Otters", "Sea Otters", "Tessaly Comets"] * 6, "type": "ORG"})
    table = run(mentions, pd.DataFrame({"city": ["Port Ansel"], "team": ["Sea Otters"]})).table
    assert table[["city", "team"]][:2].to_numpy().tolist() == [["Port Ansel", "Sea Otters"], ["Tessaly", "Comets"]]


@pytest.mark.parametrize("options", [{}, {"noise": False}, {"epsilon": 1e-30}, {"infer_columns": True}])
def test_a_mention_with_more_words_than_columns_still_gets_a_row(options):
    long = " ".join(f"Word{letter}" for letter in "abcdefghijklmnopqrst")
    result = run([long, "Kell", long], pd.DataFrame({"name": ["Kell"]}), **options)
    assert (result.mentions.entity != "").all()
    assert np.isfinite(result.trace.select_dtypes("number").to_numpy()).all()


def test_inferring_columns_adds_those_that_the_names_need():
    table = run(["Ada Louise Kell"] * 10, pd.DataFrame({"name": ["Kell"]}), infer_columns=True).table
    assert "column 3" in table.columns


@pytest.mark.parametrize("off", [None, *SWITCHES])
def test_constraints_hold_and_counts_stay_true_in_every_sample(build, news, off):
    a, b, c = np.flatnonzero(news.mention == "Ada Kell")[:3].tolist()
    d = int(np.flatnonzero(news.mention == "Owen Farrow")[0])
    model = build(news, SEEDS, [Same((a, d)), Different(a, b), NotEntity((c,))], **({off: False} if off else {}))
    rng, names, contexts = np.random.default_rng(1), model.names, model.contexts
    state = model.start(rng)
    for _ in sweeps(model, state, rng, range(1, 60)):
        row = model.sample(state).row[model.group]
        assert row[a] == row[d] != row[b]
    assert model.group[c] == -1

    token_row, clean = np.repeat(state["row"], np.diff(names.starts)), ~state["noisy"]
    assert (state["cell"][token_row, state["column"]] == names.word)[clean].all()
    assert state["claims"].sum() == clean.sum() + (names.seed_cells >= 0).sum()
    assert state["lexicon"].sum() == state["filled"].sum() == (state["cell"] >= 0).sum()
    slot_word = np.repeat(np.arange(len(contexts.region) - 1), np.diff(contexts.region))
    stored = {(word, row): count for word, (row, count) in zip(slot_word, state["slots"], strict=True) if count}
    assert stored == Counter(zip(contexts.word, np.repeat(state["row"], np.diff(contexts.starts)), strict=True))


def test_a_copied_state_continues_byte_for_byte_across_an_m_step(build, news):
    model, rng = build(news, SEEDS), np.random.default_rng(2)
    state = model.start(rng)
    list(sweeps(model, state, rng, range(1, 31)))
    saved, saved_rng = copy.deepcopy((state, rng))
    later = range(31, 71)
    assert list(sweeps(model, state, rng, later)) == list(sweeps(build(news, SEEDS), saved, saved_rng, later))
    assert all(state[name].tobytes() == saved[name].tobytes() for name in state)
    assert state["tau"][0] != 1


def test_evidence_is_the_change_in_the_log_density(build):
    """With one column and one word a mention, a move changes no more than the terms of the row update."""
    mentions = pd.DataFrame({"mention": ["Kell", "Kell", "Kell"], "left": ["won won", "won lost", "lost vote"]})
    model = build(mentions, pd.DataFrame({"name": ["Voss"]}), m_step_every=0, common_context=0, noise=False)
    rng = np.random.default_rng(0)
    state, seen = model.start(rng), {}
    for log, _ in sweeps(model, state, rng, range(1, 200)):
        sample = model.sample(state)
        if sample.row[0] == sample.row[1]:
            seen[bool(sample.row[2] == sample.row[0])] = log, sample
    for _, sample in seen.values():
        joins, leaves = model.evidence(sample, np.array([2, 2]), np.array([sample.row[0], -1]))
        assert (joins - leaves).sum() == pytest.approx(seen[True][0] - seen[False][0])
        assert joins[TERMS.index("document")] == 0


def test_parts_put_each_word_in_its_column(build, news):
    model = build(news, SEEDS)
    parts = model.parts(model.sample(model.start(np.random.default_rng(0))))
    mine = parts.group == model.group[np.flatnonzero(news.mention == "Dr. Voss")[0]]
    shown = zip(parts.column[mine], parts.value[mine], strict=True)
    assert {SEEDS.columns[column]: model.values[value] for column, value in shown} == {"title": "Dr.", "last": "Voss"}


def test_a_preset_needs_its_own_columns_in_their_order(build):
    def seeds(*columns):
        return pd.DataFrame([["Ada", "Kell", "", "", ""]], columns=columns)

    build(["Kell"], seeds("Given name", "Surname", "City 1", "City 2", "Club"), preset="sports")
    for columns in ("last", "first", "city1", "city2", "team"), ("first", "last", "party", "state", "office"):
        with pytest.raises(InputError, match="in that order"):
            build(["Kell"], seeds(*columns), preset="sports")


def test_settings_that_do_not_fit_the_seeds_are_refused_together(build):
    with pytest.raises(InputError, match="sports preset is for the columns"):
        build(["Kell"], SEEDS, preset="sports")
    with pytest.raises(InputError) as error:
        build(["Kell"], SEEDS, alpha=[1, 1], transition_counts=[[0, 3, 1]])
    assert [problem.split()[0] for problem in error.value.problems] == ["alpha", "transition_counts"]


def test_chinese_names_need_no_capitals():
    table = run(["陈明远", "陈先生", "林静怡"] * 6, preset("chinese")).table
    assert {("陈", "明远"), ("林", "静怡")} <= set(zip(table["surname"], table["given name"], strict=True))
