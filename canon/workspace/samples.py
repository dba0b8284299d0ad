"""The samples that come with Canon."""

from canon import io
from canon.paths import APP_FOLDER
from canon.workspace.project import Project

SAMPLES = {
    "politics": "Sample: politics",
    "sports": "Sample: sports",
    "donors": "Sample: donors",
    "chinese": "Sample: Chinese",
}
SPREADSHEET = "donors"


def describe_sample(sample: str) -> str:
    subjects = {SPREADSHEET: "An invented spreadsheet of gifts", "chinese": "Invented Chinese news stories"}
    subject = subjects.get(sample, f"Invented news stories about {sample}")
    return f"{subject}, to try Canon on."


def load_sample(project: Project, sample: str) -> None:
    """Give an empty project a sample's data, and its seeds if it has any."""
    folder, source = APP_FOLDER / "sample_data" / sample, f"the {sample} sample"
    if sample == SPREADSHEET:
        project.add_data(io.read_mentions(folder / "donors.csv"), source=source)
    else:
        mentions, documents = io.read_mentions(folder / "mentions.csv"), io.read_documents(folder / "documents.jsonl")
        project.add_data(mentions, documents, source=source)
        project.seeds.replace(io.read_seeds(folder / "seeds.csv"), "Loaded the seeds")
    project.set_setting("sample", sample)
