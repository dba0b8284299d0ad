"""Bringing users' files into a project: reading them for a preview, and finding the names in raw documents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from canon import io
from canon.errors import InputError
from canon.io.columns import name_readings, own_roles
from canon.io.documents import lists
from canon.io.documents.reading import as_documents
from canon.io.files.archives import zip_bytes
from canon.io.files.containers import TABLE_SUFFIXES
from canon.io.files.sources import suffix_of
from canon.io.headers import ID_COLUMNS, TEXT_COLUMNS, find_column
from canon.io.inputs import Holds, holds_of, open_input
from canon.io.mention_tables import as_mentions
from canon.workspace.background.jobs import Job, StoppedError
from canon.workspace.background.scheduler import cluster_of
from canon.workspace.project import Project
from canon.workspace.storage import disk
from canon.workspace.tagging import retraining

OPTIONAL_ROLES = ("doc_id", "type", "left", "right", "start", "end")
FINDING = "finding"


@dataclass(frozen=True)
class Reading:
    """What files hold. A `table` is as it came, until `as_names` or `as_texts` gives its columns their roles."""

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


def read(files: Sequence[io.Upload], *, as_table: bool = False, **options: Any) -> Reading:
    """Read one file or several, with the `options` of `read_table`.

    Mention tables that come with other files take those as their documents.
    """
    options = {"header": None} | options
    tables = [file for file in files if suffix_of(file) in TABLE_SUFFIXES] if len(files) > 1 else []
    named = [file for file in tables if _is_mention_table(file, options)]
    if named and (rest := [file for file in files if not any(file is table for table in named)]):
        documents = io.read_documents(rest, encoding=options.get("encoding"), copies=True)
        return Reading(io.read_mentions(named, **options), documents)
    found = open_input(list(files), as_table=as_table, **options)
    return Reading(found.mentions, found.documents) if isinstance(found, io.Input) else Reading(table=found)


def _is_mention_table(file: io.Upload, options: Mapping[str, Any]) -> bool:
    found = open_input(file, **options)
    return isinstance(found, pd.DataFrame) and find_column(found.columns, "mention") is not None


def read_folder(files: Sequence[io.Upload], **options: Any) -> Reading:
    """`read` for the files of an uploaded folder, whose names are paths. A zip of them is read as a folder is."""
    name = files[0].name.partition("/")[0]
    packed = io.Upload(f"{name}.zip", zip_bytes({file.name.removeprefix(f"{name}/"): file.data for file in files}))
    reading = read([packed], **options)
    for attrs in reading._attrs:  # The user chose a folder, and has never seen the zip.
        attrs["source"] = attrs["source"].replace(packed.name, name)
        attrs["notes"] = [note.replace(packed.name, name) for note in attrs["notes"]]
    return reading


def guess_pasted(text: str) -> Holds:
    return "names" if lists.looks_like_a_list(text) else "documents"


def is_a_list(reading: Reading) -> bool:
    """Whether what was read as one document seems to be a list of names."""
    return reading.mentions is None and reading.documents is not None and lists.is_a_list(reading.documents)


def read_pasted(text: str, holds: Holds, *, header: bool | None = None) -> Reading:
    """Pasted names are a list or a table. A pasted document is taken whole."""
    if holds == "documents":
        return Reading(documents=io.read_documents(io.Upload.pasted(text)))
    return read([io.Upload.pasted(text)], as_table=True, header=header)


def guess_holds(table: pd.DataFrame) -> Holds | None:
    """What each row holds, or None if the table has both names and texts."""
    if (holds := holds_of(table)) != "names" or name_readings(table):
        return holds
    longest = max(column.head(200).str.len().mean() for _, column in table.items())
    return "documents" if longest > lists.LONGEST_USUAL_NAME else "names"


def guess_text_columns(table: pd.DataFrame) -> tuple[str, str | None]:
    """The columns that seem to hold the texts and their ids."""
    longest = max(table.columns, key=lambda name: table[name].head(200).str.len().sum())
    return find_column(table.columns, *TEXT_COLUMNS) or longest, find_column(table.columns, *ID_COLUMNS)


def guess_name_columns(table: pd.DataFrame) -> list[str]:
    """The columns that seem to make up the name. There are none if the headings suggest several names."""
    if readings := name_readings(table):
        return readings[0] if len(readings) == 1 else []
    return [max(table.columns, key=lambda column: _name_likeness(table[column]))]


def guess_roles(table: pd.DataFrame, names: Sequence[str]) -> dict[str, str | None]:
    """The column that seems to have each of the `OPTIONAL_ROLES`."""
    found = own_roles(table, names)
    return {role: found.get(role) for role in OPTIONAL_ROLES}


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


def as_names(table: pd.DataFrame, names: Sequence[str], roles: Mapping[str, str | None]) -> Reading:
    """A mention table whose names are made of these columns. Columns without a role pass through."""
    chosen = {role: column for role, column in roles.items() if column is not None}
    _check_distinct([*names, *chosen.values()])
    if (gold := find_column(table.columns, "gold_entity")) and gold not in (*names, *chosen.values()):
        chosen["gold_entity"] = gold
    return Reading(as_mentions(table, names, chosen))


def as_texts(table: pd.DataFrame, text: str, doc_id: str | None) -> Reading:
    _check_distinct([text, doc_id])
    roles = {text: "text"} | ({doc_id: "doc_id"} if doc_id else {})
    return Reading(documents=as_documents(table[list(roles)].rename(columns=roles)))


def _check_distinct(columns: Sequence[str | None]) -> None:
    if len(set(columns)) < len(columns):
        raise InputError("One column is chosen twice. Choose a different column for each.")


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


def finding_notes(project: Project) -> list[str]:
    """What the last finder said of documents that it skipped."""
    job = project.jobs(FINDING).latest()
    return disk.read_json(job.folder / "notes.json").get("notes", []) if job else []


def find_again(project: Project, job: Job, finder: str, model: str | None) -> None:
    """Hand the documents of a job that failed or was stopped to a new one."""
    with project.locked():
        if job.folder not in (other.folder for other in unfinished_findings(project)):
            raise InputError("Another tab has dealt with these documents.")
        arguments: dict[str, Any] = dict(job.arguments, finder=finder, model=model)
        project.jobs(FINDING).start(find_and_add, **arguments)
        project.jobs(FINDING).delete(job)


def discard_finding(project: Project, job: Job) -> None:
    project.jobs(FINDING).delete(job)
    project.tidy()


def find_and_add(job: Job, *, documents: str, finder: str, model: str | None, source: str, replace: bool) -> None:
    from canon.tagging.finders import find_mentions

    def progress(done: int, total: int) -> None:
        job.advance("Finding the names", done / max(total, 1))

    job.report("Finding the names")
    project = Project(job.project_folder)
    texts = project.read_frame(documents)
    chosen = model or (retraining.current_model(project) if finder == "builtin" else None)
    try:
        with cluster_of(job.project_folder) as executor:
            mentions = find_mentions(texts, finder=finder, model=chosen, progress=progress, executor=executor)
    except StoppedError:
        return
    disk.write_json(job.folder / "notes.json", {"notes": mentions.attrs["notes"]})
    project.add_data(mentions, texts, source=source, replace=replace)
    project.discard_frame(documents)
