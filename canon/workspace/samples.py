"""The sample corpora that come with Canon."""

from canon import io
from canon.paths import APP_FOLDER
from canon.workspace.project import Project

SAMPLES = {"politics": "Sample: politics", "sports": "Sample: sports"}


def load_sample(project: Project, sample: str) -> None:
    """Give an empty project a sample's data and seeds."""
    folder = APP_FOLDER / "sample_data" / sample
    project.add_data(
        io.read_mentions(folder / "mentions.csv"),
        io.read_documents(folder / "documents.jsonl"),
        source=f"the {sample} sample",
    )
    project.seeds.replace(io.read_seeds(folder / "seeds.csv"), "Loaded the seeds")
    project.set_setting("sample", sample)
