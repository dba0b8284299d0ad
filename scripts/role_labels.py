"""Reading the documents whose descriptions and affiliations are labelled, for scripts/fit_roles.py."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from canon import infer
from canon.arrays import Ints
from canon.roles.cast import Cast, sex_of_names
from canon.roles.reading import Names, read_documents
from canon.roles.symbols import ORGANISATION, OTHER, PERSON

KINDS = {"P": PERSON, "O": ORGANISATION, "L": OTHER}
_MARKUP = re.compile(r"\[([^|]+)\|([POL])(\d*)\]|\{([^|]+)\|(\d+)\}|([^\[{]+)")


class Document(NamedTuple):
    source: str
    text: str
    names: list[tuple[int, int, int, str]]  # start, end, kind, entity
    heads: dict[int, str]  # by its end, each description's entity, or "" for somebody who is never named
    affiliations: set[tuple[str, str]]
    genre: str = ""


def read_gum(folder: Path) -> list[Document]:
    mentions, heads = (
        pd.read_csv(folder / name, keep_default_na=False) for name in ("mentions.csv", "descriptions.csv")
    )
    documents = []
    for doc_id, text in pd.read_json(folder / "documents.jsonl", lines=True)[["doc_id", "text"]].to_numpy():
        names = [(m.start, m.end, PERSON, m.gold_entity) for m in mentions[mentions.doc_id == doc_id].itertuples()]
        own = heads[heads.doc_id == doc_id]
        documents.append(
            Document("gum", text, names, dict(zip(own.end, own.gold_entity, strict=True)), set(), doc_id.split("_")[1])
        )
    return documents


def read_docred(path: Path) -> list[Document]:
    documents = []
    for line in map(json.loads, filter(None, path.read_text("utf-8").split("\n"))):
        names = [(span["start"], span["end"], KINDS[span["label"][0]], span["entity"]) for span in line["entities"]]
        documents.append(Document("docred", line["text"], names, {}, {(a, b) for a, b in line["affiliations"]}))
    return documents


def read_examples(path: Path, source: str) -> list[Document]:
    """The format is explained at the top of scripts/role_examples/english.txt."""
    documents = []
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("#"):
            continue
        marked, _, pairs = line.partition(" =>")
        text, names, heads = "", [], {}
        for name, kind, entity, head, described, plain in _MARKUP.findall(marked):
            text += name + head + plain
            if name:
                names.append((len(text) - len(name), len(text), KINDS[kind], entity or name))
            elif head:
                heads[len(text)] = described
        documents.append(Document(source, text, names, heads, {(a, b) for a, b in re.findall(r"(\d+)-(\d+)", pairs)}))
    return documents


def _rows(documents: list[Document], spans: pd.DataFrame) -> Ints:
    """Group the names as a run does, so that the weights meet the same mistakes as they will in use."""
    mentions = pd.DataFrame(
        {
            "mention": [documents[span.document].text[span.start : span.end] for span in spans.itertuples()],
            "doc_id": spans["document"].astype(str),
            "start": spans["start"].astype(str),
            "type": np.array(["PER", "ORG", "LOC"])[spans["kind"]],
        }
    )
    found = infer(mentions).mentions
    return pd.factorize(found["doc_id"] + " " + found["entity"].where(found["entity"] != "", found["start"]))[0]


class Labelled:
    """Documents read together. A row's entity is the one that most of its names have."""

    def __init__(self, documents: list[Document]) -> None:
        self.documents = documents
        self.source = np.array([document.source for document in documents])
        spans = pd.DataFrame(
            [(number, *name) for number, document in enumerate(documents) for name in document.names],
            columns=[*Names._fields, "entity"],
        )
        row = _rows(documents, spans)
        names = Names(*(spans[column].to_numpy() for column in Names._fields))
        sex = sex_of_names(
            pd.Series([documents[own].text[start:end] for own, start, end, _ in zip(*names, strict=True)])
        )
        self.cast = Cast.gather(read_documents([document.text for document in documents], names), row, sex)
        self.entity = spans.groupby(row)["entity"].agg(lambda own: own.mode()[0]).to_numpy()[self.cast.row]
        """(members,)"""
