import json
import sys
from pathlib import Path

import pytest

import canon
from canon import io
from canon.cli import main
from canon.io.files.archives import zip_bytes

TEXT = "這家醫院的記者說，許多居民已經離開了這個國家，他們在機場等了三天。"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def command(line, code=0):
        monkeypatch.setattr(sys, "argv", ["canon", *line.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        assert (ended.value.code or 0) == code, printed
        return printed.err if code else printed.out

    return command


@pytest.fixture
def labelled(tmp_path, small_corpus):
    io.write_annotations(small_corpus[:150], tmp_path / "train.jsonl")
    io.write_annotations(small_corpus[150:], tmp_path / "dev.jsonl")


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_tag_keeps_lines_and_their_fields_and_ignores_their_labels(run, tmp_path):
    lines = [{"text": "记者来了。", "id": 7, "entities": [{"start": 2, "end": 3, "label": "LOC"}]}, {"text": ""}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert "1 PER" in run("tag in.jsonl --out out.jsonl")
    first, second = records(tmp_path / "out.jsonl")
    (entity,) = first["entities"]
    assert (first["id"], entity["start"], entity["end"], entity["label"], entity["extent"]) == (7, 0, 2, "PER", [0, 2])
    assert 0.5 < entity["probability"] <= 1
    assert (second["text"], second["entities"]) == ("", [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "big5", "utf-16"])
def test_encodings_give_one_result(run, tmp_path, tagger, encoding):
    (tmp_path / "in.txt").write_bytes(TEXT.encode(encoding))
    run("tag in.txt --out out.jsonl")
    (document,) = io.read_annotations(tmp_path / "out.jsonl")
    assert (document.text, document.spans) == (TEXT, tagger.tag(TEXT))


@pytest.mark.parametrize("out", ["out.conll", "out.bmes", "brat"])
def test_other_formats_read_back_with_the_same_spans(run, tmp_path, out):
    (tmp_path / "in.txt").write_text(f"{TEXT}\n😀𠮷田说医院关门\n", encoding="utf-8")
    run(f"tag in.txt --lines --out {out}")
    assert run(f"tag {out} --out again.jsonl --score").splitlines()[-1].split()[:7] == ["All", *["1.000"] * 6]


def test_train_then_tag_with_that_model(run, labelled):
    trained = run("train train.jsonl --out model --dev dev.jsonl")
    tagged = run("tag dev.jsonl --model model --out out.jsonl --score")
    assert trained.splitlines()[1:] == tagged.splitlines()[1:]
    assert float(trained.splitlines()[-1].split()[3]) > 0.6
    assert "already exists" in run("train train.jsonl --out model", 2)


def test_train_the_papers_models(run, labelled, tmp_path):
    (tmp_path / "words.csv").write_text("Word;Category\n记者;Mankind\n仓库;building\n", encoding="utf-8")
    run("train train.jsonl --out cut --paper --cutoff 5 --without syntactic --dictionary words.csv")
    tagger = canon.load_tagger(tmp_path / "cut")
    assert tagger.settings == canon.TaggerSettings.paper(groups=("simple", "semantic"), variance=None, cutoff=5)
    assert tagger.lexicon.category_names == ["unknown", "building", "mankind"]
    assert "Cross-validated F by variance: 0.1:" in run("train dev.jsonl --out cv --paper --variance cv")


def test_tables(run, labelled):
    assert run("tagger-tables train.jsonl --dev dev.jsonl").count("Table ") == 4
    tables = json.loads(run("tagger-tables train.jsonl --json"))
    assert 0 < next(iter(tables.values()))["Gaussian prior"]["PER"]["F"] <= 100


def test_training_with_the_default_corpus_continues_from_the_default_model(run, labelled, monkeypatch):
    monkeypatch.setattr("canon.tagging.nominal.corpus.default_corpus", list)
    assert "continued" in run("train dev.jsonl --out own --with-default-corpus")
    assert "continued" not in run("train dev.jsonl --out paper --with-default-corpus --paper")


def test_rebuild_continues_on_the_shipped_corpus(run, tmp_path, monkeypatch, small_corpus, tagger):
    monkeypatch.setattr("canon.tagging.nominal.corpus.default_corpus", lambda: small_corpus[:60])
    run("rebuild-tagger --out model")
    continued = canon.train_tagger(small_corpus[:60], start=tagger)
    assert canon.load_tagger(tmp_path / "model").tag(TEXT) == continued.tag(TEXT) != tagger.tag(TEXT)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tag missing.txt --out o.jsonl", "missing.txt"),
        ("tag dev.jsonl --out o.jsonl --model nowhere", "no tagger in nowhere"),
        ("tag dev.jsonl --out dev.jsonl --overwrite", "is the input"),
        ("tag dev.jsonl --out train.jsonl", "already exists"),
        ("train train.jsonl --out m --variance wide", "neither a number nor cv"),
        ("train train.jsonl --out m --variance 1 --cutoff 5", "Use one of them"),
        ("train train.jsonl --out m --without sintactic", "no feature group 'sintactic'"),
        ("train train.jsonl --out m --dictionary dev.jsonl", "columns word and category"),
    ],
)
def test_bad_input_exits_with_a_message(run, labelled, line, message):
    assert message in run(line, 2)


@pytest.mark.parametrize("inside", ["", "my model/"])
def test_a_zipped_model_tags_as_its_folder_does(run, tmp_path, inside):
    folder = Path(__file__).parent.parent / "fixtures" / "tagger-v1"
    files = {inside + path.name: path.read_bytes() for path in folder.iterdir()}
    (tmp_path / "model.zip").write_bytes(zip_bytes(files))
    (tmp_path / "in.txt").write_text(TEXT, encoding="utf-8")
    run("tag in.txt --out out.jsonl --model model.zip")
    assert io.read_annotations(tmp_path / "out.jsonl")[0].spans == canon.load_tagger(folder).tag(TEXT) != []
    assert "would be lost" in run("tag in.txt --out model.zip --model model.zip --overwrite", 2)

    (tmp_path / "two.zip").write_bytes(zip_bytes(files | {f"other/{name}": data for name, data in files.items()}))
    assert "several taggers" in run("tag in.txt --out x.jsonl --model two.zip", 2)
    assert "not a zip file" in run("tag in.txt --out x.jsonl --model in.txt", 2)
