from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import canon
from canon.results.corrections import apply_decisions, check_decision
from canon.results.decisions import keep_apart, mark_junk, merge_rows
from canon.review.queue import answer, review_queue


def pairs(queue):
    return [{question.left.label, question.right.label} for question in queue]


def test_the_likely_changes_come_first(result):
    queue = review_queue(result, limit=3)
    assert {"Mr. Kell", "Aron Kell"} in pairs(queue)
    first = next(question for question in queue if question.left.label == "Peggy")
    assert (first.left.label, first.right.label) == ("Peggy", "Margaret Voss")
    assert (first.settles, first.together) == (2, False)
    assert first.right.spellings == [("Margaret Voss", 2), ("Dr. Voss", 1)]
    assert [answer(result, first, same).kind for same in (True, False)] == ["merge", "different"]


def test_a_doubtful_spelling_is_confirmed_or_split_off(result):
    (question,) = [q for q in review_queue(result) if q.left.label == "Mr. Kell" and q.together]
    assert answer(result, question, True).description == "Confirmed 1 mention of “Mr. Kell” as “Ada Kell”"
    assert apply_decisions(result, [answer(result, question, False)]).mentions["entity"][4] == "e7"


def test_a_skipped_question_is_not_asked(result):
    first, second, *_ = review_queue(result)
    assert review_queue(result, limit=1, skipped=[first.key])[0].key == second.key


def test_an_implied_question_is_not_asked(result):
    decisions = [keep_apart(result, "e2", "e4"), merge_rows(result, ["e2", "e3"])]
    queue = review_queue(apply_decisions(result, decisions), decisions)
    rows = [{q.left.entity, q.right.entity} for q in queue if q.settles == 3 or len(q.left.mentions) == 4]
    assert queue
    assert {"e2", "e4"} not in rows
    assert not any(q.together and q.left.label == "Peggy" for q in queue)


@pytest.mark.parametrize("seed", range(3))
def test_any_answers_exhaust_the_queue_with_no_repeat_or_contradiction(result, seed):
    rng, decisions, asked, shown = np.random.default_rng(seed), [], set(), result
    while queue := review_queue(shown, decisions, limit=1):
        assert queue[0].key not in asked
        asked.add(queue[0].key)
        decision = answer(shown, queue[0], rng.random() < 0.5)
        check_decision(shown, decisions, decision)
        decisions.append(decision)
        shown = apply_decisions(result, decisions)
    assert len(asked) >= 3


def test_a_result_with_no_documents_or_no_rows_has_a_queue(result):
    assert review_queue(replace(result, inputs=result.inputs.drop(columns="doc_id")))
    junk = [mark_junk(result, range(len(result.mentions)))]
    assert review_queue(apply_decisions(result, junk), junk) == []


def test_a_seed_with_no_mentions_is_never_a_side(result):
    options = result.state.options
    options = options.assign(row=options["row"].mask(options["probability"] < 0.5, result.state.ids.get_loc("e6")))
    queue = review_queue(replace(result, state=replace(result.state, options=options)))
    assert queue
    assert all(question.right.entity != "e6" for question in queue)


def test_what_the_model_cannot_see_is_asked_early():
    """Two circles of people. One calls a woman Ada and Miss Kell, and each has its own Ivo Brandt."""
    circles = (
        ["Ada", "Miss Kell", "Ivo Brandt", "Mr. Owen Farrow", "Edmund Tarrow", "Mrs. Lena Dunmore"],
        ["Ivo Brandt", "Petra Halloran", "Mr. Alden Voss", "Renee Ault", "Van Luong", "Odile Varenne"],
    )
    rng = np.random.default_rng(0)
    rows = [(f"d{number}", name) for number in range(60) for name in rng.choice(circles[number % 2], 5)]
    mentions = pd.DataFrame(rows, columns=["doc_id", "mention"])
    run = canon.infer(mentions, settings=canon.Settings(canon.DocumentSettings(context=False), sweeps=20))
    first = pairs(review_queue(run, limit=3))
    assert {"Ada", "Miss Kell"} in first
    assert {"Ivo Brandt"} in first


def test_rows_with_no_cells_can_be_reviewed(result):
    result = replace(result, state=replace(result.state, parts=result.state.parts[:0], cells=result.state.cells[:0]))
    assert result.variants.empty
    assert (queue := review_queue(result))
    assert all(0 <= question.probability <= 1 for question in queue)


def test_answers_refit_the_chance_of_questions_like_them(result):
    def chance_after(same):
        (first,) = [q for q in review_queue(result) if (q.left.label, q.right.label) == ("Peggy", "Margaret Voss")]
        decided = apply_decisions(result, [answer(result, first, same)])
        return next(q.probability for q in review_queue(decided) if q.left.label == "Mr. Kell" and q.together)

    assert chance_after(True) > chance_after(False) + 0.01


def test_records_with_unlike_names_are_asked_about_for_their_shared_values():
    table = pd.DataFrame(
        [
            ("Odile Varenne", "1931-02-09", "ov@example.org"),
            ("Odile Varenne", "1931-02-09", "ov@example.org"),
            ("Tobias Wren", "1984-10-27", "tw@example.org"),
            ("Ada Kell", "1962-07-14", "ak@example.org"),
            ("Petra Halloran", "1931-02-09", "ph@example.org"),
        ],
        columns=["mention", "born", "e-mail"],
    )
    run = canon.infer(table, settings=canon.Settings(canon.DocumentSettings(evidence=("born", "e-mail"))))
    assert run.mentions["entity"].nunique() == 4
    assert pairs(review_queue(run, limit=1)) == [{"Odile Varenne", "Petra Halloran"}]
