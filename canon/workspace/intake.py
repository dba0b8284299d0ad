"""Bringing users' files into a project: reading them for a preview, and finding the names in raw documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from canon import io
from canon.errors import InputError
from canon.io import lists
from canon.io.archives import is_collection, zip_bytes
from canon.io.documents import ID_COLUMNS, TEXT_COLUMNS, as_documents
from canon.io.headers import LIST_HEADINGS, find_column
from canon.io.mention_tables import as_mentions
from canon.io.sources import suffix_of
from canon.io.tables import TABLE_SUFFIXES
from canon.workspace.jobs import Job
from canon.workspace.project import Project
from canon.workspace.scheduler import cluster_of

Holds = Literal["names", "documents"]
ROLES: dict[Holds, tuple[str, ...]] = {
    "names": ("mention", "doc_id", "type", "left", "right", "start", "end"),
    "documents": ("text", "doc_id"),
}
FINDING = "finding"


@dataclass(frozen=True)
class Reading:
    """What files hold. For a single table, `table` has its own columns, which `mapped` can give other roles."""

    mentions: pd.DataFrame | None = None
    documents: pd.DataFrame | None = None
    table: pd.DataFrame | None = None

    @property
    def source(self) -> str:
        return " and ".join(dict.fromkeys(attrs["source"] for attrs in self._attrs))

    @property
    def encoding(self) -> str:
        return ", ".join(dict.fromkeys(attrs["encoding"] for attrs in self._attrs if attrs["encoding"]))

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for attrs in self._attrs for note in attrs["notes"]))

    @property
    def _attrs(self) -> list[dict]:
        return [frame.attrs for frame in (self.mentions, self.documents, self.table) if frame is not None]


def read(files: Sequence[io.Upload], *, encoding: str | None = None, sheet: str | None = None) -> Reading:
    """Read one file or several. A mention table that comes with other files takes them as its documents."""
    tables = [file for file in files if suffix_of(file) in TABLE_SUFFIXES and not is_collection(file)]
    if len(files) > 1 and len(tables) <= 2:
        for file in tables:
            table = io.read_table(file, encoding=encoding, sheet=sheet, expected=["mention", *TEXT_COLUMNS])
            rest = [other for other in files if other is not file]
            if find_column(table.columns, "mention"):
                return Reading(as_mentions(table), io.read_documents(rest, encoding=encoding))
    found = None
    try:
        found = io.read_input(list(files), encoding=encoding, sheet=sheet)
    except InputError:
        if len(files) > 1 or not tables:
            raise
    if found is not None and (found.kind == "spans" or len(files) > 1 or not tables):
        return Reading(found.mentions, found.documents)
    if found is not None and found.mentions is not None:
        return Reading(table=found.mentions)
    return Reading(table=io.read_table(files[0], encoding=encoding, sheet=sheet, expected=["mention", *TEXT_COLUMNS]))


def as_folder(files: Sequence[io.Upload]) -> io.Upload:
    """The files of an uploaded folder, whose names are paths, as one source that is read like the folder itself."""
    name = files[0].name.partition("/")[0]
    return io.Upload(f"{name}.zip", zip_bytes({file.name.removeprefix(f"{name}/"): file.data for file in files}))


def guess_pasted(text: str) -> Holds:
    return "names" if lists.looks_like_a_list(text) else "documents"


def listed_text(reading: Reading) -> str | None:
    return lists.listed_text(reading.documents) if reading.mentions is None and reading.documents is not None else None


def read_pasted(text: str, holds: Holds, source: str = "pasted text") -> Reading:
    """Pasted names are a list or a table. A pasted document is taken whole."""
    if holds == "documents":
        return Reading(documents=io.read_documents(io.Upload.pasted(text, source)))
    return Reading(table=lists.read_list(text, source))


def guess_holds(table: pd.DataFrame) -> Holds:
    if find_column(table.columns, "mention"):
        return "names"
    lengths = [column.head(200).str.len().mean() for _, column in table.items()]
    return (
        "documents" if find_column(table.columns, *TEXT_COLUMNS) or max(lengths) > lists.LONGEST_USUAL_NAME else "names"
    )


def guess_columns(table: pd.DataFrame, holds: Holds) -> dict[str, str | None]:
    """The column that seems to have each of the `ROLES`."""
    if holds == "documents":
        longest = max(table.columns, key=lambda name: table[name].head(200).str.len().sum())
        return {"text": find_column(table.columns, *TEXT_COLUMNS) or longest, "doc_id": find_column(table, *ID_COLUMNS)}
    guesses = {role: find_column(table.columns, role) for role in ROLES[holds]}
    name = find_column(table.columns, *LIST_HEADINGS) or max(
        table.columns, key=lambda column: _name_likeness(table[column])
    )
    return guesses | {"mention": name, "doc_id": find_column(table.columns, "doc_id", "document_id", "document")}


def _name_likeness(column: pd.Series) -> float:
    """The share of cells that are words without digits, more so of several words, and more under a heading "… name"."""
    cells = column.head(200).str.strip()
    wordy = pd.Series([any(map(str.isalpha, cell)) and not any(map(str.isdigit, cell)) for cell in cells], dtype=bool)
    several = wordy & cells.str.contains(" ").to_numpy()
    return (wordy.mean() + several.mean()) * (2 if "name" in str(column.name).casefold() else 1)


def as_organisations(reading: Reading) -> Reading:
    assert reading.mentions is not None
    return Reading(reading.mentions.assign(type="ORG"), reading.documents)


def add_names(project: Project, reading: Reading, *, replace: bool = False) -> None:
    """Add what was read. A new project that gets only organisations also gets their columns."""
    mentions = pd.DataFrame() if reading.mentions is None else reading.mentions
    project.add_data(mentions, reading.documents, source=reading.source, replace=replace)
    is_new = project.seeds.are_untouched and len(project.data.parts) == 1
    if is_new and "type" in mentions and (mentions["type"] == "ORG").all():
        project.seeds.use_preset("organisations")


def mapped(table: pd.DataFrame, holds: Holds, columns: Mapping[str, str | None]) -> Reading:
    """The table with these columns in these roles. Other columns of a mention table pass through."""
    roles = {column: role for role, column in columns.items() if column is not None}
    if len(roles) < sum(column is not None for column in columns.values()):
        raise InputError("One column is chosen twice. Choose a different column for each.")
    if holds == "documents":
        return Reading(documents=as_documents(table[list(roles)].rename(columns=roles)))
    displaced = {c: f"input_{c}" for c in table.columns if c not in roles and find_column([c], *ROLES[holds])}
    return Reading(as_mentions(table.rename(columns=displaced | roles)))


def add_documents(
    project: Project,
    documents: pd.DataFrame,
    *,
    finder: str = "builtin",
    model: str | None = None,
    source: str = "documents",
    replace: bool = False,
) -> Job:
    """Find the names in the background, and then add the documents and their mentions as one edit."""
    with project.locked():
        stored = project.write_frame(documents[["doc_id", "text"]])
        return project.jobs(FINDING).start(
            find_and_add, documents=stored, finder=finder, model=model, source=source, replace=replace
        )


def unfinished_findings(project: Project) -> list[Job]:
    """The jobs that are still finding names, and those that failed or were stopped and so still hold documents."""
    return [job for job in project.jobs(FINDING).all() if job.running or project.has_frame(job.arguments["documents"])]


def find_again(project: Project, job: Job, finder: str, model: str | None) -> None:
    """Hand the documents of a job that failed or was stopped to a new one."""
    with project.locked():
        if job.folder not in (other.folder for other in unfinished_findings(project)):
            raise InputError("Another tab has dealt with these documents.")
        project.jobs(FINDING).start(find_and_add, **job.arguments | {"finder": finder, "model": model})
        project.jobs(FINDING).delete(job)


def discard_finding(project: Project, job: Job) -> None:
    project.jobs(FINDING).delete(job)
    project.tidy()


def find_and_add(job: Job, *, documents: str, finder: str, model: str | None, source: str, replace: bool) -> None:
    from canon.tagging.finders import find_mentions

    class Stopped(Exception):
        pass

    def progress(done: int, total: int) -> None:
        job.report("Finding the names", done / max(total, 1))
        if job.stopping:
            raise Stopped

    job.report("Finding the names")
    project = Project(job.project_folder)
    texts = project.read_frame(documents)
    try:
        with cluster_of(job.project_folder) as executor:
            mentions = find_mentions(texts, finder=finder, model=model, progress=progress, executor=executor)
    except Stopped:
        return
    project.add_data(mentions, texts, source=source, replace=replace)
    project.discard_frame(documents)
