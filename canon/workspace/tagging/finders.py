"""A project's own name finders, which learn from its accepted sentences and its corrected documents."""

import re

from canon.errors import InputError
from canon.io.annotations.conversion import type_name
from canon.io.annotations.spans import AnnotatedText
from canon.tagging.finders.corpus import MOST_LABELS, labels_of
from canon.tagging.finders.languages import language_code
from canon.workspace.background.jobs import Job
from canon.workspace.project import Project
from canon.workspace.tagging import retraining
from canon.workspace.tagging.annotations import Sentences
from canon.workspace.tagging.models import Model, Models

TYPES = "names.types"
_TYPE = re.compile(r"[^\W\d_][\w-]{0,19}")
# Tables of scores use these words for all types and for no name.
_RESERVED_TYPES = ("ALL", "NONE")


class Finders(Models):
    """The finder in use also reads the documents that are added under Data. Undo takes a choice back."""

    def __init__(self, project: Project) -> None:
        super().__init__(project, Sentences(project, names=True), project.jobs(retraining.RETRAINING))

    def _chosen(self) -> int | None:
        return self._project.get(retraining.CHOSEN)

    def _set_chosen(self, model: Model) -> None:
        with self._project.edit(f"Chose {model.name} to find names") as edit:
            edit.set(retraining.CHOSEN, model.number)

    def types(self) -> list[str]:
        """The types on offer: those of the finder in use, of the accepted sentences, and those that were added."""
        known = [*self.current().load().labels, *self._project.items(TYPES), *labels_of(self.sentences.accepted())]
        return list(dict.fromkeys(known))

    def add_type(self, name: str) -> None:
        label, known = type_name(name), self.types()
        if not _TYPE.fullmatch(label) or label in _RESERVED_TYPES:
            raise InputError("Give the type one word of up to 20 characters, such as SHIP, other than ALL and NONE.")
        if label in known:
            raise InputError(f"That is the type {label}, which is on offer already.")
        if len(known) >= MOST_LABELS:
            raise InputError(f"A finder can learn at most {MOST_LABELS} types.")
        with self._project.edit(f"Added the type {label}") as edit:
            edit.add(TYPES, True, label)

    def corrected_sentences(self) -> list[AnnotatedText]:
        """The sentences of the sections that the user has corrected under Data, unless they are accepted here too."""
        accepted = {document.text for document in self.sentences.accepted()}
        sections = (section for _, section in retraining.corrected_sections(self._project))
        return [s for section in sections for s in self.task.sentences(section) if s.text not in accepted]

    def train(self, *, language: str | None = None, base: Model | None = None) -> Job:
        """Train in the background. The model is put in use unless it scores worse.

        It starts from `base`, which is the default model or an imported one. `language` is as for `train_finder`.
        """
        from canon.workspace.tagging.tagger_jobs import train_finder_job

        if not labels_of(self.sentences.accepted()):
            raise InputError("There is too little to learn from. Accept some sentences with names on Annotate.")
        base = base or self.default
        self._check_present(base)
        return self.trainings.start(train_finder_job, language=language and language_code(language), base=base.number)
