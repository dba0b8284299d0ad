"""Teaching a project's finder from the corrections in its documents, and finding the names again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from canon.errors import CanonError, InputError
from canon.io.annotations.spans import AnnotatedText
from canon.results.decisions import Decision
from canon.workspace import data, decisions
from canon.workspace.background.jobs import Job, StoppedError
from canon.workspace.documents import Document, mention_row
from canon.workspace.project import Project
from canon.workspace.storage import disk
from canon.workspace.wording import count

RETRAINING, CHOSEN = "finders", "finder"
_FREE, _FIXED = -1, -2


def current(project: Project) -> Job | None:
    """The job that trained the finder in use, or None for the shipped finder. Undo takes the choice back."""
    return next((job for job in project.jobs(RETRAINING).all() if job.number == project.get(CHOSEN)), None)


def current_model(project: Project) -> Path | None:
    return job.folder / "model" if (job := current(project)) else None


def report_of(job: Job) -> dict[str, Any]:
    """`summary` says what changed, and `scores` has each type's `names` and its F1 `before` and `after`."""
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
        if any(job.running for job in project.jobs(RETRAINING).all()):
            raise InputError("The finder is being retrained already.")
        if project.data.documents is None or not corrections(project):
            raise InputError("There is nothing to learn from. Add, remove or change some mentions in a document first.")
        return project.jobs(RETRAINING).start(retrain)


def _corrected_sections(project: Project) -> Iterator[tuple[int, AnnotatedText]]:
    """The offset and the labelled text of each section that holds a correction."""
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


def retrain(job: Job) -> None:
    from canon.tagging.finders.store import save_finder
    from canon.tagging.finders.training import train_finder

    project = Project(job.project_folder)
    seen = project.data
    assert seen.documents is not None
    with suppress(StoppedError):
        sections = [text for _, text in _corrected_sections(project)]
        finder = train_finder(sections, progress=lambda step, share: job.advance(step, 0.7 * share))
        save_finder(finder, job.folder / "model")
        ids, texts = seen.documents["doc_id"].tolist(), seen.documents["text"].tolist()
        found = finder.find(
            texts, progress=lambda done, all_: job.advance("Finding the names", 0.7 + 0.3 * done / all_)
        )
        with project.edit("") as edit:
            if not project.data.extends(seen.log):
                raise CanonError("The data was changed while the finder was learning. Retrain it again.")
            added, changed, dropped = _differences(project, [*map(AnnotatedText, texts, found, ids)])
            edit.add(data.KEY, {"size": len(added), "added": added, "changed": changed, "dropped": dropped})
            if dropped:
                note = f"The retrained finder no longer finds {count(len(dropped), 'mention')}"
                edit.add(decisions.KEY, Decision("junk", note, (tuple(dropped),)).to_json())
            edit.set(CHOSEN, job.number)
            summary = f"added {count(len(added), 'mention')}, changed {len(changed):,} and removed {len(dropped):,}"
            edit.description = f"Retrained the finder, which {summary}"
            disk.write_json(job.folder / "report.json", {"summary": summary, "scores": finder.about["scores"]})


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
    for offset, section in _corrected_sections(project):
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
