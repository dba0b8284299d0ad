"""Reading the input of `canon run` and `canon add`, and telling the user how it was read."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import canon
from canon.cli.console import tell
from canon.errors import InputError
from canon.workspace.wording import count

if TYPE_CHECKING:
    import pandas as pd

    from canon.io import Input

IF_A_LIST = "If it is a list of names, add --read-as names."


def _read_source(sources: Sequence[Path], options: dict[str, Any]) -> "Input":
    """Read the input. A lone text file is taken for a list of names if its lines look like names."""
    from canon import io
    from canon.io.documents.lists import is_a_list
    from canon.io.files.containers import is_text_file

    source = sources[0] if len(sources) == 1 else sources
    given = io.read_input(source, **options)
    is_one_text = isinstance(source, Path) and is_text_file(source) and source.is_file()
    if given.mentions is not None or given.documents is None or not is_one_text or options.get("read_as"):
        return given
    if not is_a_list(given.documents):
        given.notes.append(f"{source} was read as running text. {IF_A_LIST}")
        return given
    options["read_as"] = "names"
    given = io.read_input(source, **options)
    given.notes.append(f"{source} was read as a list of names. If it is running text, add --read-as documents.")
    return given


def read_inputs(
    sources: Sequence[Path],
    seeds: Path | None,
    documents: Path | None,
    scheduler: str | None = None,
    finder: Path | None = None,
    **options: Any,
) -> tuple["pd.DataFrame", "pd.DataFrame | None", "pd.DataFrame | None"]:
    """The mentions, seeds and documents. One error lists the faults of all. `options` are those of `read_input`."""
    from canon import io
    from canon.corpus.seeds import seed_problems

    problems: list[str] = []

    def attempt(read: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        try:
            return read(*arguments, **named) if arguments[0] else None
        except InputError as error:
            problems.extend(error.problems)
            return None

    # --header also settles a doubt about the other tables, but --no-header is about INPUT alone.
    shared = {"encoding": options.get("encoding"), "header": options.get("header") or None}
    given = attempt(_read_source, sources, options)
    seed_table = attempt(io.read_seeds, seeds, **shared)
    texts = attempt(io.read_documents, documents, copies=True, **shared)
    if problems:
        raise InputError(dict.fromkeys(problems + (seed_problems(seed_table) if seed_table is not None else [])))
    tell(*given.notes, *(note for frame in (seed_table, texts) if frame is not None for note in frame.attrs["notes"]))
    if finder and given.mentions is not None:
        raise InputError(f"--finder-model is for raw documents, but {given.source} was read as names. Leave it out.")
    mentions = _find_names(given, scheduler, finder) if given.mentions is None else given.mentions
    if texts is not None and "doc_id" in mentions:
        ids = mentions["doc_id"].drop_duplicates().str.strip()
        if 0 < len(lacking := ids[(ids != "") & ~ids.isin(texts["doc_id"])]) < len(ids):
            tell(f"{documents} lacks {count(len(lacking), 'document')} of {given.source}, such as “{lacking.iloc[0]}”.")
    return mentions, seed_table, given.documents if texts is None else texts


def _find_names(given: "Input", scheduler: str | None, finder: Path | None) -> "pd.DataFrame":
    from canon.tagging.finders import find_mentions

    with canon.connect(scheduler) as executor:
        mentions = find_mentions(given.documents, model=finder, executor=executor)
    tell(*mentions.attrs["notes"])
    mentions.attrs["source"] = f"The text of {given.source}"
    if mentions.empty:
        raise InputError(f"No names were found in {given.source}. {IF_A_LIST}")
    return mentions


def with_unused_ids(
    mentions: "pd.DataFrame", documents: "pd.DataFrame", earlier: "pd.DataFrame", source: Path
) -> tuple["pd.DataFrame", "pd.DataFrame"]:
    """Every file without ids numbers its documents from 1. Where a run has those numbers, add the file's name.

    The ids stay as they are if a document has the very mentions of the run's document of that number.
    """
    numbers = [str(number) for number in range(1, len(documents) + 1)]
    if documents["doc_id"].tolist() != numbers or "doc_id" not in earlier:
        return mentions, documents
    new, old = (
        frame[frame["doc_id"].isin(numbers)].groupby("doc_id")["mention"].agg(tuple).to_dict()
        for frame in (mentions, earlier)
    )
    if not old or any(old.get(doc_id) == names for doc_id, names in new.items()):
        return mentions, documents
    tell(f"The documents of {source} are called {source.stem}-1 and so on, as the run already has their numbers.")
    prefix = f"{source.stem}-"
    return mentions.assign(doc_id=prefix + mentions["doc_id"]), documents.assign(doc_id=prefix + documents["doc_id"])
