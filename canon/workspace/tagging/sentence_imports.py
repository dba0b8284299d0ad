"""Which sentences of an import come with labels to accept, and what to tell the user about the import."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from canon.io.annotations.spans import AnnotatedText
from canon.workspace.tagging.tasks import NOMINALS, Task
from canon.workspace.wording import count


@dataclass
class Added:
    """What an import did. Each different sentence is counted once."""

    task: Task = NOMINALS
    waiting: int = 0  # new, and without labels
    accepted: int = 0  # new or waiting before, and now accepted with the import's labels
    relabelled: int = 0  # accepted before, with other labels
    too_long: int = 0  # with a span that cannot be learnt, and so not accepted
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def changed(self) -> int:
        return self.waiting + self.accepted + self.relabelled + self.too_long

    def __str__(self) -> str:
        noun, most = self.task.span_noun, self.task.longest
        reports = [
            (self.waiting, "Added {} to annotate."),
            (self.accepted, "Accepted {} with the labels given."),
            (self.relabelled, "Changed the labels of {} that you had accepted. Undo takes that back."),
            (self.too_long, f"Did not accept {{}} with a {noun} of over {most} characters. Shorten those {noun}s."),
            (self.unchanged, "Left {} that the project already had."),
        ]
        return " ".join(report.format(count(number, "sentence")) for number, report in reports if number)


def sentences_of(
    files: Sequence[Sequence[AnnotatedText]], task: Task
) -> tuple[list[tuple[AnnotatedText, bool]], list[str]]:
    """Each different sentence with whether a person has labelled it, and notes on labels that were left out."""
    found: dict[str, tuple[AnnotatedText, bool]] = {}
    disputed, notes = set(), []
    for file in files:
        if any(span.probability is not None for document in file for span in document.spans):
            source = getattr(file, "source", "") or "The text"
            notes.append(f"{source}: texts whose labels all have a probability are a tagger's, so are not accepted.")
        for sentence, labelled in _sentences(task.checked(file), task):
            earlier, was_labelled = found.get(sentence.text, (None, False))
            if not was_labelled:
                found[sentence.text] = sentence, labelled
            elif labelled and earlier and earlier.spans != sentence.spans:
                disputed.add(sentence.text)
    if disputed:
        notes.append(f"Kept the first labels of {count(len(disputed), 'sentence')} that came again with others.")
    return list(found.values()), notes


def _sentences(documents: Sequence[AnnotatedText], task: Task) -> Iterator[tuple[AnnotatedText, bool]]:
    """The sentences of one file. A text without spans has been labelled only if a person labelled the whole file."""
    all_by_hand = {span.probability is None for document in documents for span in document.spans} == {True}
    for document in documents:
        labelled = all_by_hand or any(span.probability is None for span in document.spans)
        for sentence in task.sentences(document):
            yield sentence, labelled and not document.unlabelled
