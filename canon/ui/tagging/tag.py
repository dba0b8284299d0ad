"""The Tag page: text highlighted by class, and the reasons for each decision."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from canon.io import Upload
from canon.io.annotations.formats import PAIRS
from canon.io.annotations.spans import AnnotatedText, Annotations, Span
from canon.io.documents.reading import joined_encodings
from canon.tagging.engine.explanation import NO_ENTITY, Explanation
from canon.tagging.nominal.tagger import Tagger
from canon.tagging.nominal.text import pages_of
from canon.ui import shell
from canon.ui.span_editor import span_view
from canon.ui.tagging import annotate, charts, common
from canon.ui.text import heading, paragraph, plain
from canon.workspace.background.scheduler import tag_documents
from canon.workspace.project import Project
from canon.workspace.tagging.tasks import NAMES, AnyTagger, Task
from canon.workspace.tagging.text_files import read_files
from canon.workspace.wording import count

EXAMPLE = (
    "上海仍然是中国第一大的集装箱港口。该公司发言人说，新建的码头将于明年启用，届时每年可多接待两百万名旅客。\n"
    "许多发展中国家的沿海地区面临洪水威胁，当地政府已把数千名居民转移到附近的学校和体育馆。"
)
NAME_EXAMPLE = (
    "Sen. Ada Kell told reporters in Dayton that Varnex Corp. had misled the Federal Trade Commission. "
    "Varnex denies it, and has asked Kell to visit its plant."
)
TOKEN_HELP = "A token's weight is how much the finder's belief changes when that token is hidden from it."
NETWORK_HELP = (
    "“The network's reading” is the whole say of a small neural network that reads the characters around the word, "
    "so it is often the largest. Each other line is one feature of the classifier."
)
PAGE_CHARACTERS = 4_000
_CLICK = "tag.click"


@dataclass(frozen=True)
class Tagged:
    """The texts of `files` with a tagger's spans: as documents to download, and as pages to read under each name."""

    tagger: AnyTagger
    files: list[Annotations]
    documents: list[AnnotatedText]
    pages: dict[str, list[AnnotatedText]]


def source(task: Task) -> list[Annotations]:
    """The pasted text, or the texts of each uploaded file. Until there are some, the page ends here."""
    how = st.segmented_control(
        "Source",
        ["Paste", "Upload"],
        default="Paste",
        required=True,
        label_visibility="collapsed",
        key="tag.source",
        persist_state="session",
    )
    if how == "Upload":
        if not (uploads := common.uploads("tag.files")):
            st.stop()
        with st.spinner("Reading…"):
            files = _read(tuple((upload.name, upload.data) for upload in uploads))
        encodings = joined_encodings(file.encoding for file in files)
        for note in [f"Read as {encodings}."] * bool(encodings) + [note for file in files for note in file.notes]:
            st.caption(plain(note))
        return files
    # The box sends its text on losing the focus, so a click on Tag, Download or Annotate acts on the text on screen.
    label, example = ("Text", NAME_EXAMPLE) if task is NAMES else ("Chinese text", EXAMPLE)
    text = st.text_area(
        label, example, 110, key=f"tag.text.{task.key}", label_visibility="collapsed", persist_state="session"
    )
    st.button("Tag", "tag.submit", type="primary", icon=":material/sell:")
    if not text.strip():
        st.stop()
    return [Annotations([AnnotatedText(text, [], "1")], source="pasted text")]


@st.cache_resource(max_entries=2, show_spinner=False)
def _read(uploads: tuple[tuple[str, bytes], ...]) -> list[Annotations]:
    return read_files([Upload(*upload) for upload in uploads])


def tagged(files: list[Annotations], tagger: AnyTagger, project: Project | None) -> Tagged:
    """The texts with the tagger's spans, kept until either changes."""
    kept = st.session_state.get("tag.result")
    if kept and kept.tagger is tagger and kept.files == files and _names(kept.files) == _names(files):
        return kept
    with st.spinner("Tagging…", show_time=True):
        documents = tag_documents(tagger, [d for file in files for d in file], project.folder if project else None)
    by_name = defaultdict(list)
    for name, document in zip(_names(files), documents, strict=True):
        by_name[name].append(document)
    pages = {name: found for name, texts in by_name.items() if (found := list(pages_of(texts, PAGE_CHARACTERS)))}
    kept = st.session_state["tag.result"] = Tagged(tagger, files, documents, pages)
    return kept


def _names(files: list[Annotations]) -> list[str]:
    """The file of each document. In brat's and ACE's formats, each document has files of its own."""
    return [document.doc_id if file.format in PAIRS else file.source for file in files for document in file]


def correct_button(project: Project | None, task: Task, files: list[Annotations]) -> None:
    hint = "Add these sentences to the project, and correct their labels." if project else "Open a project first."
    if st.button("Annotate", icon=":material/edit:", disabled=project is None, help=hint) and project:
        texts = [AnnotatedText(document.text) for file in files for document in file]
        name = files[0].source if len(files) == 1 else count(len(files), "file")
        sentences = common.models_of(project, task).sentences
        if shell.attempt(lambda: annotate.tell(sentences.add_files([texts], name))):
            shell.go_to("annotate")
        st.rerun()


def _label_names(task: Task, tagger: AnyTagger) -> dict[str, str]:
    labels = task.label_names if isinstance(tagger, Tagger) else tagger.labels
    return {label: name or label for label, name in common.named_labels(task, labels).items()}


def result(tagged: Tagged, task: Task) -> tuple[AnnotatedText, Explanation | None]:
    """Draw one page of one file. Returns it, and the reasons for the word that was clicked."""
    if not tagged.pages:
        shell.empty_state("There is no text to tag", "The files are empty.")
    with st.container(border=True):
        name, number = next(iter(tagged.pages)), 1
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if len(tagged.pages) > 1:
                label = f"One of {len(tagged.pages):,} files"
                name = st.selectbox(label, tagged.pages)
            if len(pages := tagged.pages[name]) > 1:
                number = st.pagination(len(pages), key=f"tag.page.{name}.{len(pages)}")
        page, (clicked, offset) = pages[number - 1], st.session_state.get(_CLICK) or (None, None)
        if clicked is not page:
            offset = st.session_state[_CLICK] = None
        explanation = None
        with shell.reporting():
            explanation = None if offset is None else tagged.tagger.explain(page.text, offset)
        counts = Counter(span.label for part in pages for span in part.spans)
        legend = {label: f"{name} ({counts[label]:,})" for label, name in _label_names(task, tagged.tagger).items()}
        focus = (explanation.start, explanation.end) if explanation else None
        span_view(
            page.text,
            page.spans,
            legend,
            key="tag.view",
            on_click=lambda offset: st.session_state.update({_CLICK: (page, offset)}),
            focus=focus,
            large=len(page.text) < 600,
        )
    return page, explanation


def explain(page: AnnotatedText, explanation: Explanation | None, tagger: AnyTagger, task: Task) -> None:
    if explanation is None:
        if st.session_state.get(_CLICK) is None:
            st.caption("Click any word to see its probabilities and the features that drove them.")
        elif task is NAMES:
            st.caption("The finder gives this less than one chance in a hundred of being a name.")
        else:
            st.caption("The tagger did not weigh this: it is not a common noun, nor spelt like one that it knows.")
        return
    names = {**_label_names(task, tagger), NO_ENTITY: "No entity"}
    heading(f"{page.text[explanation.start : explanation.end]} · {names[explanation.label]}")
    span: Span | None = next((span for span in page.spans if span.start == explanation.start), None)
    if explanation.label != NO_ENTITY and span and span.extent:
        paragraph(f"Whole phrase: {page.text[slice(*span.extent)]}", quiet=True)
    charts.probabilities(explanation.probabilities, names)
    if isinstance(tagger, Tagger) and tagger.threshold is not None:
        st.caption(f"A word is tagged from {tagger.threshold:.0%}, unless a likelier one overlaps it.")
    label, rival = names[explanation.label], names[explanation.rival]
    st.caption(
        f"Weights above 0 speak for **{label}**, and below for **{rival}**.",
        help=(NETWORK_HELP if tagger.network else None) if isinstance(tagger, Tagger) else TOKEN_HELP,
    )
    rows = [(f"{pull:+.2f}".replace("-", "−"), plain(str(item))) for item, pull in explanation.drivers(8)]
    st.table(pd.DataFrame(rows, columns=["Weight", "Strongest features"]), border="horizontal", hide_index=True)
