"""Which nominal tagger a project uses. Runs ask this often, so it loads no model until one is needed."""

from typing import TYPE_CHECKING

from canon.workspace.storage.store import Store

if TYPE_CHECKING:
    from canon.tagging.nominal.tagger import Tagger

TRAININGS, CHOSEN = "taggers", "nominal.model"


def _is_present(project: Store, number: int) -> bool:
    return (project.folder / TRAININGS / str(number) / "model").is_dir()


def chosen_tagger(project: Store) -> int:
    """The number of the tagger in use. The default one, which takes the place of a deleted one, is 0."""
    number = project.setting(CHOSEN, 0)
    return number if _is_present(project, number) else 0


def own_tagger(project: Store, number: int) -> "Tagger | None":
    """One of the project's own taggers, or None for the default one or a deleted one."""
    if not _is_present(project, number):
        return None
    from canon.tagging.nominal.store import load_tagger

    return load_tagger(project.folder / TRAININGS / str(number) / "model")
