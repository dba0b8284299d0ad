"""The cluster that a workspace's jobs run on.

The address belongs to the workspace and never to a project, so that an imported archive cannot send text anywhere.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from canon.parallel import BATCH_CHARACTERS
from canon.sampling.executors import checked_address, connect
from canon.workspace.storage import disk

if TYPE_CHECKING:
    from canon.io.annotations.spans import AnnotatedText
    from canon.workspace.tagging.tasks import AnyTagger

_FILE = "scheduler.json"


def scheduler_of(project_folder: Path) -> str:
    """The address for the workspace that holds the project, or "" if jobs run on this machine."""
    return str(disk.read_json(project_folder.parent / _FILE).get("address", ""))


def set_scheduler(project_folder: Path, address: str) -> None:
    disk.write_json(project_folder.parent / _FILE, {"address": address.strip() and checked_address(address)})


def cluster_of(project_folder: Path) -> AbstractContextManager[Executor | None]:
    return connect(scheduler_of(project_folder))


def tag_documents(
    tagger: "AnyTagger", documents: Sequence["AnnotatedText"], project_folder: Path | None
) -> list["AnnotatedText"]:
    """Text that fills only one batch is tagged here, which is quicker than connecting."""
    long = sum(len(document.text) for document in documents) > BATCH_CHARACTERS
    with connect(scheduler_of(project_folder) if project_folder and long else None) as executor:
        return tagger.tag_documents(documents, executor)
