"""The Train page: how the project's models compare, and the paper's tables."""

import pandas as pd
import streamlit as st

from canon.io.annotations.spans import AnnotatedText
from canon.tagging.engine.explanation import NO_ENTITY
from canon.tagging.engine.scoring import OVERALL, Pair, Scores
from canon.tagging.nominal.corpus import count_heads
from canon.ui import shell
from canon.ui.tagging import annotate, charts, model_bar
from canon.ui.text import plain
from canon.workspace.tagging.models import Model, Models
from canon.workspace.tagging.taggers import Taggers
from canon.workspace.wording import ago

FEW_TEST_HEADS = 100


def comparison(taggers: Models) -> None:
    models, test = taggers.all(), taggers.test_set()
    heads, noun = count_heads(test), taggers.task.span_noun
    overlap = f"{noun.title()} overlap"
    scores = {}
    for model in models if heads else []:
        with shell.reporting(), st.spinner("Scoring…"):  # One damaged model must not hide the others, or Delete.
            scores[model.name] = model.scores(test)
    if scores:
        exact = (
            st.segmented_control(
                "Match",
                [overlap, "Exact span"],
                default=overlap,
                required=True,
                label_visibility="collapsed",
            )
            == "Exact span"
        )
        measure = "exact_f1" if exact else "f1"
        table = pd.DataFrame({plain(name): result.table()[measure] for name, result in scores.items()}).T
        order = [label for label in (OVERALL, *taggers.task.label_names, *table) if label in table]
        st.table(
            table[list(dict.fromkeys(order))]
            .rename_axis(index="F score", columns=None)
            .style.format("{:.3f}", na_rep="–")
        )
        st.caption(
            f"Scored on {len(test):,} of your sentences with {heads:,} {noun}s, about a quarter, which each model is "
            "tested without. The model that you use learns from all of them."
            + f" So few {noun}s give only a rough score." * (heads < FEW_TEST_HEADS)
            + " A model that was not trained on this page scores too well if it has learnt these sentences."
            * any(model.number and not model.has_trial for model in models)
        )
    else:
        st.caption("A quarter of your accepted sentences is held out to score models. None of those has a mention yet.")
    model = model_bar.show(taggers, models)
    if model.name in scores:
        _details(scores[model.name], test, model)
        _curves(models)


def _details(scores: Scores, test: list[AnnotatedText], model: Model) -> None:
    left, right = st.columns(2)
    with left.container(border=True, height="stretch"):
        st.subheader("Scores by class", anchor=False)
        table = scores.table().drop(columns=["exact_precision", "exact_recall"]).rename_axis(None)
        table.columns = ["Precision", "Recall", "F", "Exact F", "Yours", "Tagged"]
        st.table(table.style.format(precision=3))
    with right.container(border=True, height="stretch"):
        st.subheader("Confusions", anchor=False)
        cell = charts.confusion(scores.confusion(), f"train.confusion.{model.task.key}.{model.number}")
    pairs = scores.cases(*cell) if cell else [pair for pair in scores.pairs if len(set(pair.labels)) > 1]
    st.subheader(
        f"Labelled {cell[0]}, tagged {cell[1]}: {len(pairs):,}" if cell else f"Errors: {len(pairs):,}", anchor=False
    )
    st.caption("Click a cell of the matrix to list its cases, and a case to open its sentence on Annotate.")
    if pairs:
        frame = pd.DataFrame([_case(pair, test[pair.text].text, model.task.span_noun) for pair in pairs])
        key = f"train.cases.{model.task.key}.{model.number}.{cell}"
        event = st.dataframe(
            frame,
            hide_index=True,
            on_select="rerun",
            selection_mode="single-cell",
            key=key,
            height=min(280, 38 + 35 * len(frame)),
            column_config={"Before": st.column_config.TextColumn(alignment="right")},
        )
        for row, _ in event["selection"]["cells"]:
            annotate.open_sentence(test[pairs[row].text].doc_id)
            shell.go_to("annotate")


def _case(pair: Pair, text: str, noun: str) -> dict[str, str]:
    span = pair.gold or pair.found
    assert span is not None
    gold, found = (label if label != NO_ENTITY else "–" for label in pair.labels)
    before, head, after = text[: span.start][-18:], text[span.start : span.end], text[span.end :][:18]
    return {"Before": before, noun.title(): head, "After": after, "Your label": gold, "Tagged as": found}


def _curves(models: list[Model]) -> None:
    if not (curves := [curve for model in models if len(curve := model.curve())]):
        return
    points = pd.concat(curves)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Learning curve", anchor=False)
            classes = list(dict.fromkeys([OVERALL, *points["class"]]))
            label = st.segmented_control(
                "Class", classes, default=OVERALL, required=True, format_func=plain, label_visibility="collapsed"
            )
        charts.learning_curve(points[points["class"] == label])
        st.caption("A line that still rises at its end says that more sentences would help.")


def paper_tables(taggers: Taggers, accepted: int) -> None:
    st.caption(
        "The four experiments of Chen, Xue and Palmer, with their system: precision, recall and F in per cent, by head "
        "overlap. Half of the corpus trains and half evaluates; the enlarged set trains on three quarters."
    )
    job = taggers.table_jobs.latest()
    with st.container(horizontal=True, vertical_alignment="center"):
        corpora = ["Your sentences"] * bool(accepted) + ["The default corpus"]
        first = 0 if job is None or job.arguments["own_sentences"] else len(corpora) - 1
        own = st.radio("Corpus", corpora, first, horizontal=True, label_visibility="collapsed") == "Your sentences"
        if st.button("Make the four tables", icon=":material/table_chart:", disabled=bool(job and job.running)):
            shell.attempt(lambda: taggers.make_tables(own_sentences=own))
            st.rerun()
    if job and (job.running or job.arguments["own_sentences"] == own):
        shell.watch(job, is_slow=True)
    if (made := taggers.made_tables(own_sentences=own)) is None:
        return
    if made.is_outdated:
        st.info("Your accepted sentences have changed since their tables were made. Make the tables again.")
        return
    st.caption(f"These are for {'your sentences' if own else 'the default corpus'}. Made: {ago(made.made_at)}.")
    for title, table in made.tables.items():
        st.markdown(f"**{title}**")
        st.table(table.style.format(precision=2))
