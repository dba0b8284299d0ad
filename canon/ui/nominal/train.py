"""The Train page: new models from the project's sentences, how they compare, and the paper's tables."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from canon import io
from canon.io.spans import AnnotatedText
from canon.tagging.nominal.corpus import count_heads
from canon.tagging.nominal.files import read_dictionary
from canon.tagging.nominal.scoring import OVERALL, Pair, Scores
from canon.tagging.nominal.settings import GROUPS, NO_ENTITY, PAPER_CUTOFF, PARSERS, TaggerSettings
from canon.ui import shell
from canon.ui.nominal import annotate, charts
from canon.workspace.taggers import Model, Taggers

FEW_TEST_HEADS = 100
SYSTEMS = {"Canon's": TaggerSettings(), "The paper's": TaggerSettings.paper()}
SMOOTHINGS = ("Gaussian prior", "Prior chosen by cross-validation", f"Count cut-off of {PAPER_CUTOFF}")
PARSER_NAMES = {"chunker": "Built in", "spacy": "spaCy's parser"}
GROUP_HELP = """
- **simple**: the word, its neighbours and their parts of speech
- **syntactic**: the words around its noun phrase
- **semantic**: its category in the dictionary
- **character**: the characters in and around it
- **context**: the names and verbs that go with it
- **cluster**: the group of similar words that it is in
- **network**: a small neural network that reads the sentence. Training is quicker without it.
"""


def form(taggers: Taggers, accepted: int) -> None:
    job = taggers.trainings.latest()
    with st.container(border=True):
        top = st.container(horizontal=True, vertical_alignment="center")
        top.markdown(f"**{accepted:,}** accepted sentence{'s' * (accepted != 1)}", width="content")
        with_corpus = top.toggle(
            "Also learn from the default corpus", True, help="Switch it off if your labels follow other guidelines."
        )
        top.space("stretch")
        with top.popover("Settings", icon=":material/tune:"):
            system = st.radio("System", SYSTEMS, horizontal=True)
            base = SYSTEMS[system]
            groups = st.pills(
                "Features", GROUPS, selection_mode="multi", default=base.groups, key=f"train.{system}", help=GROUP_HELP
            )
            smoothing = st.radio("Smoothing", SMOOTHINGS)
            parser = st.radio("Noun phrases", PARSERS, format_func=PARSER_NAMES.__getitem__, horizontal=True)
            file = st.file_uploader("Your own dictionary", help="A table with the columns word and category.")

        def start() -> None:
            settings = replace(base, groups=tuple(groups), parser=parser)
            taggers.train(
                settings.with_cutoff() if smoothing == SMOOTHINGS[2] else settings,
                with_default_corpus=with_corpus,
                choose_variance=smoothing == SMOOTHINGS[1],
                dictionary=read_dictionary(io.Upload(file.name, file.getvalue())) if file else None,
            )

        busy = bool(job and job.running)
        if top.button("Train a model", type="primary", icon=":material/model_training:", disabled=busy or not accepted):
            shell.attempt(start)
            st.rerun()
        if not accepted:
            shell.link_to("annotate", "Accept some sentences first, or add a labelled corpus", ":material/edit:")
        if job:
            models = taggers.all()
            shell.watch(job, is_slow=True, until=lambda: taggers.all() != models)


def comparison(taggers: Taggers) -> None:
    models, test = taggers.all(), taggers.test_set()
    heads = count_heads(test)
    with st.spinner("Scoring…"):
        scores = {model.name: model.scores(test) for model in models} if heads else {}
    if scores:
        exact = (
            st.segmented_control(
                "Match",
                ["Head overlap", "Exact span"],
                default="Head overlap",
                required=True,
                label_visibility="collapsed",
            )
            == "Exact span"
        )
        table = pd.DataFrame({name: result.table()["exact_f1" if exact else "f1"] for name, result in scores.items()}).T
        order = [label for label in (OVERALL, *scores[models[0].name].overlap) if label in table]
        st.table(
            table[list(dict.fromkeys(order))]
            .rename_axis(index="F score", columns=None)
            .style.format("{:.3f}", na_rep="–")
        )
        st.caption(
            f"Scored on {len(test):,} of your sentences with {heads:,} heads, about a quarter, which each model is "
            "tested without. The model that you use learns from all of them."
            + " So few heads give only a rough score."
            * (heads < FEW_TEST_HEADS)
        )
    else:
        st.caption("A quarter of your accepted sentences is held out to score models. None of those has a mention yet.")
    model = _model_bar(taggers, models)
    if scores:
        _details(scores[model.name], test, model)
        _curves(models)


def _model_bar(taggers: Taggers, models: list[Model]) -> Model:
    current = taggers.current()
    with st.container(horizontal=True, vertical_alignment="center"):
        names = [model.name for model in models]
        name = st.selectbox("Model", names, names.index(current.name), label_visibility="collapsed", width=170)
        model = models[names.index(name)]
        tagger = model.load()
        st.caption(f"{tagger.summary()}, {'with' if tagger.network else 'without'} the network")
        label = "In use" if model == current else "Use this model"
        st.button(label, on_click=shell.attempt, args=(taggers.choose, model), disabled=model == current)
        st.download_button(
            "Download", model.archive, f"tagger-{model.number}.zip", on_click="ignore", icon=":material/download:"
        )
        with st.popover("Delete", icon=":material/delete:", disabled=not model.number):
            st.button(f"Delete {model.name} for good", on_click=shell.attempt, args=(taggers.delete, model))
    return model


def _details(scores: Scores, test: list[AnnotatedText], model: Model) -> None:
    left, right = st.columns(2)
    with left.container(border=True, height="stretch"):
        st.subheader("Scores by class", anchor=False)
        table = scores.table().drop(columns=["exact_precision", "exact_recall"]).rename_axis(None)
        table.columns = ["Precision", "Recall", "F", "Exact F", "Yours", "Tagged"]
        st.table(table.style.format(precision=3))
    with right.container(border=True, height="stretch"):
        st.subheader("Confusions", anchor=False)
        cell = charts.confusion(scores.confusion(), f"train.confusion.{model.number}")
    pairs = scores.cases(*cell) if cell else [pair for pair in scores.pairs if len(set(pair.labels)) > 1]
    st.subheader(
        f"Labelled {cell[0]}, tagged {cell[1]}: {len(pairs):,}" if cell else f"Errors: {len(pairs):,}", anchor=False
    )
    st.caption("Click a cell of the matrix to list its cases, and a case to open its sentence on Annotate.")
    if pairs:
        frame = pd.DataFrame([_case(pair, test[pair.text].text) for pair in pairs])
        key = f"train.cases.{model.number}.{cell}"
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


def _case(pair: Pair, text: str) -> dict[str, str]:
    span = pair.gold or pair.found
    assert span is not None
    gold, found = (label if label != NO_ENTITY else "–" for label in pair.labels)
    before, head, after = text[: span.start][-18:], text[span.start : span.end], text[span.end :][:18]
    return {"Before": before, "Head": head, "After": after, "Your label": gold, "Tagged as": found}


def _curves(models: list[Model]) -> None:
    if not (curves := [curve for model in models if len(curve := model.curve())]):
        return
    points = pd.concat(curves)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader("Learning curve", anchor=False)
            classes = list(dict.fromkeys([OVERALL, *points["class"]]))
            label = st.segmented_control("Class", classes, default=OVERALL, required=True, label_visibility="collapsed")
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
        own = st.radio("Corpus", corpora, horizontal=True, label_visibility="collapsed") == "Your sentences"
        if st.button("Make the four tables", icon=":material/table_chart:", disabled=bool(job and job.running)):
            shell.attempt(lambda: taggers.make_tables(own_sentences=own))
            st.rerun()
    if job is None:
        return
    shell.watch(job, is_slow=True)
    tables = taggers.tables()
    if tables:
        st.caption(f"These are for {'your sentences' if job.arguments['own_sentences'] else 'the default corpus'}.")
    for title, table in tables.items():
        st.markdown(f"**{title}**")
        st.table(table.style.format(precision=2))
