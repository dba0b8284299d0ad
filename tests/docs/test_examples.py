"""Each page's commands and Python examples run in order, and print what the page says that they print."""

import shlex
import shutil
import subprocess

import pandas as pd
import pytest
from typer.testing import CliRunner

import canon
from canon import io
from canon.cli import cli


def run_command(line):
    program, *arguments = shlex.split(line, comments=True)
    if program in ("echo", "printf"):
        subprocess.run(line, shell=True, check=True)
    elif program == "canon" and arguments[:1] not in ([], ["app"]):  # tests/app starts the workbench
        outcome = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert outcome.exit_code == 0, f"{line}\n{outcome.output}"


def run_page(page, names, capsys):
    """A `text` block that follows a Python block is its output."""
    printed = None
    assert page.blocks
    for block in page.blocks:
        if block.language == "text" and printed is not None:
            assert printed.split() == block.code.split()
        printed = None
        for line in block.commands:
            run_command(line)
        if block.language == "python":
            capsys.readouterr()
            exec(compile(block.code, page.path.name, "exec"), names)
            printed = capsys.readouterr().out


@pytest.fixture(autouse=True)
def checkout(root, tmp_path, monkeypatch):
    shutil.copytree(root / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CANON_WORKSPACE", str(tmp_path / "workspace"))


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "docs/guides/documents.md",
        "docs/guides/chinese.md",
        "docs/descriptions.md",
        "docs/spreadsheets.md",
        "docs/cli.md",
        "docs/api.md",
        "docs/workbench.md",
        "docs/growing.md",
        "docs/guides/spreadsheet.md",
        "docs/guides/list.md",
    ],
)
def test_a_page_that_needs_only_the_checkout(page, name, capsys):
    run_page(page(name), {}, capsys)


def test_the_readme_opens_with_a_true_result(page):
    opening = page("README.md").text.partition("\n## ")[0].splitlines()
    texts = [line.removeprefix("> ") for line in opening if line.startswith("> ")]
    header, _, *rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in opening if line.startswith("|")]
    columns = header[:-1]
    documents = pd.DataFrame({"doc_id": list(map(str, range(len(texts)))), "text": texts})
    result = canon.infer(canon.find_mentions(documents), pd.DataFrame(columns=columns), documents=documents)
    people = result.table.query("type == 'PER'").set_index("entity")
    phrases = pd.concat(
        [result.mentions.set_index("entity")["mention"], result.descriptions.set_index("entity")["text"]]
    )
    assert [[*people.loc[entity, columns], "; ".join(phrases[[entity]])] for entity in people.index] == rows


@pytest.fixture
def sample(tmp_path):
    """The politics sample, with its documents also in texts/."""
    folder = tmp_path / "sample_data" / "politics"
    documents = io.read_documents(folder / "documents.jsonl")
    (tmp_path / "texts").mkdir()
    for doc_id, text in documents[["doc_id", "text"]].itertuples(index=False):
        (tmp_path / "texts" / f"{doc_id}.txt").write_bytes(text.encode())
    return io.read_mentions(folder / "mentions.csv"), io.read_seeds(folder / "seeds.csv"), documents


def test_finding_mentions(page, sample, tmp_path, capsys):
    mentions, *_ = sample
    io.write_table(mentions.query("doc_id == 'politics-01'"), "corrected.csv")
    (tmp_path / "more").mkdir()
    shutil.copy("texts/politics-02.txt", "more")
    run_page(page("docs/finding-mentions.md"), {}, capsys)
    assert len(canon.load_result("run").table) > 30


def test_formats(page, sample, capsys):
    mentions, seeds, documents = sample
    canon.save_result(canon.infer(mentions, seeds), "run")
    shutil.make_archive("interviews", "zip", "texts")
    io.write_table(seeds, "seeds.xlsx")
    io.write_annotations(io.from_mentions(mentions, documents), "project.json", format="label-studio")
    names = {}
    run_page(page("docs/formats.md"), names, capsys)
    assert names["mentions"]["mention"].tolist() == mentions["mention"].tolist()


def test_linking(page, sample, capsys):
    mentions, seeds, _ = sample
    canon.save_result(canon.infer(mentions, seeds), "run")
    io.write_table(pd.DataFrame({"Player": ["Miriam Halloway"]}), "names.xlsx")
    run_page(page("docs/linking.md"), {}, capsys)
    assert "Halloway" in io.read_table("answers.xlsx")["display_name"].item()


def test_the_papers_model(page, sample, capsys):
    mentions, seeds, _ = sample
    io.write_table(mentions, "mentions.csv")
    io.write_table(seeds, "seeds.csv")
    names = {"mentions": mentions, "seeds": seeds}
    run_page(page("docs/model.md"), names, capsys)
    assert names["result"].info["settings"]["model"] == "paper"
