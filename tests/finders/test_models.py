"""The spaCy and Hugging Face finders, on real models. .ci/extras installs them."""

import importlib.util
import os
import sys

import pytest

from canon import find_mentions
from canon.errors import InputError, MissingExtraError
from canon.io import Span
from canon.tagging.finders import spacy_finder
from canon.tagging.finders.boundaries import tidy
from canon.tagging.finders.layout import pieces

FILLER = "The weather was mild, and the meeting went on for most of the afternoon without any news. "
SENTENCE = "😀 Then Dr. Margaret Wilson's assistant called Microsoft. "


def needs(*modules):
    absent = not all(map(importlib.util.find_spec, modules))
    return pytest.mark.skipif(absent and not os.environ.get("CI"), reason=f"needs {' and '.join(modules)}")


def check_long_document(**options):
    text = (SENTENCE + FILLER * 12) * 4
    found = find_mentions([text, "", SENTENCE], **options)
    pair = [["Dr. Margaret Wilson", "PER"], ["Microsoft", "ORG"]]
    assert found[["mention", "type"]].to_numpy().tolist() == pair * 5
    assert found["doc_id"].tolist() == ["1"] * 8 + ["3"] * 2
    assert found["start"].iloc[6] == text.rindex("Dr.")


@needs("spacy", "en_core_web_sm")
def test_spacy_by_folder_on_a_long_document(monkeypatch):
    import spacy

    monkeypatch.setattr(spacy_finder, "PIECE_CHARACTERS", 1500)
    check_long_document(finder="spacy", model=next(spacy.util.get_package_path("en_core_web_sm").glob("en_core*")))


@needs("spacy", "en_core_web_sm")
def test_spacy_by_name():
    assert "Microsoft" in find_mentions(SENTENCE, finder="spacy")["mention"].tolist()
    with pytest.raises(InputError, match="cannot load"):
        find_mentions(SENTENCE, finder="spacy", model="no_such_model")
    with pytest.raises(InputError, match="does not find entities"):
        find_mentions(SENTENCE, finder="spacy", model="blank:en")


@needs("transformers", "torch")
def test_transformers_past_the_window(tmp_path):
    check_long_document(finder="transformers", model="dslim/bert-base-NER")
    with pytest.raises(InputError, match="Cannot load"):
        find_mentions(SENTENCE, finder="transformers", model=tmp_path)


@pytest.mark.parametrize(("finder", "module"), [("spacy", "spacy"), ("transformers", "torch")])
def test_a_missing_extra_is_named(monkeypatch, finder, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=f"needs the {finder} extra"):
        find_mentions("Ada", finder=finder)


@pytest.mark.parametrize(
    ("text", "found", "label", "expected"),
    [
        ("Ohio Lt. Gov. Ada Kell's plan", "Ada Kell's", "PERSON", ["Lt. Gov. Ada Kell"]),
        ("the Vice President Ada Kell, Jr. won", "Ada Kell", "PER", ["Vice President Ada Kell, Jr."]),
        ("He met the President. Kell left.", "Kell", "PER", ["Kell"]),
        ("at the Acme Corp. plant", "the Acme Corp", "ORG", ["Acme Corp."]),
        ("in Leeds", "Leeds", "GPE", []),
    ],
)
def test_boundaries(text, found, label, expected):
    span = Span(text.index(found), text.index(found) + len(found), label)
    assert [text[span.start : span.end] for span in tidy(text, [span])] == expected


@pytest.mark.parametrize("text", [FILLER * 9, "院" * 500, ""])
def test_pieces_cover_the_text(text):
    cut = list(pieces(text, 200))
    assert "".join(piece for _, piece in cut) == text
    assert all(len(piece) <= 200 and text.startswith(piece, at) for at, piece in cut)
