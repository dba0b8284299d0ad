"""Teaching a project's finder from the corrections in its documents, and finding the names again."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from canon.errors import CanonError, InputError
from canon.io.annotations.spans import AnnotatedText
from canon.results.decisions import Decision
from canon.workspace import data, decisions
from canon.workspace.background.jobs import Job, StoppedError
from canon.workspace.documents import Document, mention_row
from canon.workspace.project import Project
from canon.workspace.storage import disk
from canon.workspace.storage.store import Edit
from canon.workspace.wording import count

if TYPE_CHECKING:
    from canon.tagging.finders.finder import Finder

RETRAINING, FINDING_AGAIN, CHOSEN = "finders", "finding-again", "finder"
_FREE, _FIXED = -1, -2


def current(project: Project) -> Job | None:
    """The job that trained the finder in use, or None for the shipped finder. Undo takes the choice back."""
    return next((job for job in project.jobs(RETRAINING).all() if job.number == project.get(CHOSEN)), None)


def current_model(project: Project) -> Path | None:
    return job.folder / "model" if (job := current(project)) else None


def model_folder(project: Project, number: int) -> Path | None:
    """The folder of one of the project's finders, or None for number 0, the shipped one."""
    return project.jobs(RETRAINING).folder / str(number) / "model" if number else None


def base_number(project: Project) -> int:
    """The finder that corrections are taught to: the one in use, as it was before it learned from any."""
    if (job := current(project)) is None:
        return 0
    if not job.arguments.get("from_corrections"):
        return job.number
    base = job.arguments["base"]
    return base if any(other.number == base for other in project.jobs(RETRAINING).all()) else 0


def report_of(job: Job) -> dict[str, Any]:
    """`summary` says what changed, and `scores` has each type's `names` and its F1 `before` and `after`.

    It is empty for a job that has not searched the documents.
    """
    return disk.read_json(job.folder / "report.json")


def corrections(project: Project) -> list[int]:
    """The positions of the mentions that the user added, changed or removed."""
    positions, dropped, size = [], set(), 0
    for entry in project.data.log.values():
        if "dropped" in entry:
            dropped.update(entry["dropped"])
        elif "added" in entry:
            positions += [*range(size, size + entry["size"]), *map(int, entry["changed"])]
        size += entry["size"]
    return list(dict.fromkeys([*(at for at in project.decisions.junk().tolist() if at not in dropped), *positions]))


def start(project: Project) -> Job:
    """Retrain in the background, and then bring the mentions up to date as one edit."""
    with project.locked():
        _check_idle(project)
        if project.data.documents is None or not corrections(project):
            raise InputError("There is nothing to learn from. Add, remove or change some mentions in a document first.")
        return project.jobs(RETRAINING).start(retrain, from_corrections=True, base=base_number(project))


def start_finding_again(project: Project) -> Job:
    """Bring the mentions up to date with the finder in use, in the background and as one edit."""
    with project.locked():
        _check_idle(project)
        if project.data.documents is None:
            raise InputError("The project has no documents. Add some under Data.")
        return project.jobs(FINDING_AGAIN).start(find_again)


def _check_idle(project: Project) -> None:
    if any(job.running for kind in (RETRAINING, FINDING_AGAIN) for job in project.jobs(kind).all()):
        raise InputError("The finder is learning or searching already. Wait until it has finished.")


def corrected_sections(project: Project) -> Iterator[tuple[int, AnnotatedText]]:
    """The offset and the labelled text of each section that holds a correction."""
    if project.data.documents is None:
        return
    by_document = defaultdict(list)
    ids = project.data.mentions.reindex(columns=["doc_id"])["doc_id"]
    for position in corrections(project):
        by_document[ids.iat[position]].append(position)
    starts = data.offsets(project.data.mentions)["start"]
    for doc_id in project.data.texts(by_document):
        document = Document(project, doc_id)
        for number in sorted({document.section_at(starts.iat[at]) for at in by_document[doc_id]}):
            section = document.section(number)
            yield section.start, AnnotatedText(section.text, list(section.spans.values()), doc_id)


def retrain(job: Job, from_corrections: bool, base: int) -> None:
    from canon.tagging.finders.store import load_finder, save_finder
    from canon.tagging.finders.training import train_finder

    project = Project(job.project_folder)
    seen = project.data
    with suppress(StoppedError):
        finder = train_finder(
            [text for _, text in corrected_sections(project)],
            base=load_finder(model_folder(project, base)),
            progress=lambda step, share: job.advance(step, 0.7 * share),
        )
        save_finder(finder, job.folder / "model")
        found = _find(finder, seen, lambda share: job.advance("Finding the names", 0.7 + 0.3 * share))
        with project.edit("") as edit:
            summary = _update(project, edit, seen, found)
            edit.set(CHOSEN, job.number)
            edit.description = f"Retrained the finder, which {summary}"
            disk.write_json(job.folder / "report.json", {"summary": summary, "scores": finder.about["scores"]})


def find_again(job: Job) -> None:
    from canon.tagging.finders.store import load_finder

    project = Project(job.project_folder)
    seen = project.data
    with suppress(StoppedError):
        found = _find(load_finder(current_model(project)), seen, lambda share: job.advance("Finding the names", share))
        with project.edit("") as edit:
            summary = _update(project, edit, seen, found)
            edit.description = f"Found the names again, which {summary}"
            disk.write_json(job.folder / "report.json", {"summary": summary})


def _find(finder: "Finder", seen: data.Data, report: Callable[[float], object]) -> list[AnnotatedText]:
    """The documents with their names. Those in other languages are left out, so that they keep their mentions."""
    from canon.tagging.finders.languages import languages_of

    assert seen.documents is not None
    ids, texts = seen.documents["doc_id"].tolist(), seen.documents["text"].tolist()
    languages = languages_of(texts)
    found = finder.find(texts, languages, progress=lambda done, total: report(done / total))
    documents = map(AnnotatedText, texts, found, ids)
    return [document for document, language in zip(documents, languages, strict=True) if language in finder.networks]


def _update(project: Project, edit: Edit, seen: data.Data, found: Sequence[AnnotatedText]) -> str:
    """Give the project the mentions that were found, and say what that changed."""
    if not project.data.extends(seen.log):
        raise CanonError("The data was changed while the finder was at work. Start it again.")
    added, changed, dropped = _differences(project, found)
    edit.add(data.KEY, {"size": len(added), "added": added, "changed": changed, "dropped": dropped})
    if dropped:
        note = f"The finder no longer finds {count(len(dropped), 'mention')}"
        edit.add(decisions.KEY, Decision("junk", note, (tuple(dropped),)).to_json())
    return f"added {count(len(added), 'mention')}, changed {len(changed):,} and removed {len(dropped):,}"


def _differences(
    project: Project, found: Sequence[AnnotatedText]
) -> tuple[list[dict[str, str]], dict[int, dict[str, str]], list[int]]:
    """The rows to add, the rows to change by position, and the positions to drop.

    Corrected sections stay as they are. So does any mention that a decision names, or that no finder gave.
    """
    mentions = project.data.mentions.reindex(columns=["doc_id", "start", "end", "type", "name_probability"]).fillna("")
    starts, ends = data.offsets(mentions).to_numpy().T
    types, is_fixed = mentions["type"].to_numpy(), (mentions["name_probability"] == "").to_numpy(copy=True)
    is_fixed[corrections(project)] = True
    for decision in project.decisions.all().values():
        for side in decision.sides:
            is_fixed[list(side)] = True
    corrected = defaultdict(list)
    for offset, section in corrected_sections(project):
        corrected[section.doc_id].append((offset, offset + len(section.text)))
    held = mentions.groupby("doc_id").indices
    added, changed, dropped = [], {}, []
    for document in found:
        # For each character: the position of the mention there, FREE, or FIXED if nothing may change there.
        owner = np.full(len(document.text), _FREE)
        positions = [at for at in held.get(document.doc_id, np.empty(0, int)).tolist() if starts[at] >= 0]
        for at in sorted(positions, key=is_fixed.__getitem__):
            owner[starts[at] : ends[at]] = _FIXED if is_fixed[at] else at
        for first, last in corrected[document.doc_id]:
            owner[first:last] = _FIXED
        waiting = set(owner[owner >= 0].tolist())
        for span in document.spans:
            met = set(owner[span.start : span.end].tolist())
            if _FIXED in met:
                waiting -= met
            elif not (own := met & waiting):
                added.append(mention_row(document, span))
            else:
                waiting.remove(at := min(own))
                if (starts[at], ends[at], types[at]) != (span.start, span.end, span.label):
                    changed[at] = mention_row(document, span)
        dropped += sorted(waiting)
    return added, changed, dropped
