import io as streams
import json

import openpyxl
import pandas as pd
import pytest

from canon import io
from canon.errors import InputError

FRAMES = {
    "table": pd.DataFrame(
        [["e1", "Ada", "Kell", "Ada Kell", 3], ["e2", "", "=1+1", "=1+1", 1]],
        columns=["entity", "first", "last", "display_name", "mention_count"],
    ),
    "mentions": pd.DataFrame(
        [
            ["d", "0", "8", "Ada Kell", "e1", 1.0],
            ["d", "10", "14", "Kell", "e1", 0.8],
            ["d", "16", "20", "Kell", "e1", 0.4],
            ["d", "22", "26", "=1+1", "e2", 1.0],
            ["d", "28", "30", "NA", "", None],
        ],
        columns=["doc_id", "start", "end", "mention", "entity", "probability"],
    ),
    "cells": pd.DataFrame(
        [["e1", "first", "Ada", 0.7], ["e1", "first", "A.", 0.2], ["e1", "last", "Kell", 1], ["e2", "last", "=1+1", 1]],
        columns=["entity", "column", "value", "probability"],
    ),
    "documents": pd.DataFrame({"doc_id": ["d"], "text": ["Ada Kell, Kell, Kell, =1+1, NA"]}),
}


def test_alias_list():
    assert io.alias_list(FRAMES["table"], FRAMES["mentions"]).to_numpy().tolist() == [
        ["e1", "Ada Kell", "Kell", 2, 0.6],
        ["e1", "Ada Kell", "Ada Kell", 1, 1.0],
        ["e2", "=1+1", "=1+1", 1, 1.0],
    ]


@pytest.mark.parametrize("format", io.TABLE_FORMATS)
@pytest.mark.parametrize(("what", "column"), [("table", "last"), ("mentions", "mention"), ("aliases", "alias")])
def test_only_csv_and_tsv_change_a_formula(tmp_path, what, column, format):
    io.write_export(path := tmp_path / io.export_name(what, format), what, format, **FRAMES)
    assert ("'=1+1" if format in ("csv", "tsv") else "=1+1") in io.read_table(path)[column].tolist()


def test_the_workbook_shows_confidence():
    typed = {"table": FRAMES["table"].assign(type="PER")}
    book = openpyxl.load_workbook(streams.BytesIO(io.export_bytes("workbook", "xlsx", **FRAMES | typed)))
    assert book.sheetnames == ["Table", "Mentions", "Aliases"]
    header, ada, formula = book["Table"].iter_rows()
    assert [cell.value for cell in header[-2:]] == ["first probability", "last probability"]
    assert [(cell.value, cell.number_format) for cell in ada[-2:]] == [(0.7, "0.0%"), (1, "0.0%")]
    assert [cell.fill.fill_type for cell in ada[1:3]] == ["solid", None]
    assert (formula[2].value, formula[2].data_type) == ("=1+1", "s")
    assert book["Table"].freeze_panes == "A2"


@pytest.mark.parametrize("format", ["label-studio", "brat", "jsonl"])
def test_annotations_keep_entities_and_probabilities(format):
    data = io.export_bytes("annotations", format, **FRAMES)
    (document,) = io.read_annotations(io.Upload(io.export_name("annotations", format), data))
    assert [span.entity for span in document.spans] == ["e1", "e1", "e1", "e2", None]
    assert [span.probability for span in document.spans] == [1, 0.8, 0.4, 1, None]


def test_label_studio_predictions_fit_its_template():
    (task,) = json.loads(io.export_bytes("annotations", "label-studio", **FRAMES))
    region = task["predictions"][0]["result"][0]
    assert (region["from_name"], region["to_name"], region["type"]) == ("label", "text", "labels")
    assert region["value"] == {"start": 0, "end": 8, "text": "Ada Kell", "labels": ["PER"]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"documents": None}, "need the documents"),
        ({"documents": FRAMES["documents"].assign(doc_id="other")}, "no document has the id 'd'"),
        ({"documents": FRAMES["documents"].assign(text="x" * 40)}, "should be 'Ada Kell'"),
        ({"mentions": FRAMES["mentions"].drop(columns="start")}, "needs start"),
    ],
)
def test_annotations_need_the_right_documents(change, message):
    with pytest.raises(InputError, match=message):
        io.export_bytes("annotations", "brat", **{**FRAMES, **change})
