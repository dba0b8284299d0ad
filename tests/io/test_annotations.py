"""Each format of annotated text, in the shapes that its tool writes."""

import importlib.util
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canon import io
from canon.errors import InputError
from canon.io import AnnotatedText, Span

quick = settings(derandomize=True, max_examples=50, deadline=None, database=None)
EMOJI_TEXT = "😀😀 Ada Kell met Bo."


def read(text, name, **options):
    return io.read_annotations(io.Upload.pasted(text, name), **options)


def read_files(**files):
    return io.read_annotations([io.Upload.pasted(text, name.replace("_", ".")) for name, text in files.items()])


def quoted(documents):
    return [(document.text[span.start : span.end], span.label) for document in documents for span in document.spans]


def read_back(documents, format):
    return io.read_annotations(io.Upload(f"a{io.SPAN_FORMATS[format]}", io.annotation_bytes(documents, format)))


@st.composite
def annotated(draw, letters, between, detailed):
    text, spans = "医院", []
    for _ in range(draw(st.integers(0, 3))):
        text += draw(st.text(letters + between, max_size=3))
        edge = st.sampled_from(letters)
        word = draw(edge | st.tuples(edge, st.text(letters + between, max_size=2), edge).map("".join))
        details = {"probability": 0.25, "entity": "e 1"} if detailed and draw(st.booleans()) else {}
        label, kind = draw(st.sampled_from(["PER", "ORG"])), draw(st.sampled_from([None, "NAM", "NOM"]))
        spans.append(Span(len(text), len(text) + len(word), label, kind, **details))
        text += word
    return AnnotatedText(text, spans)


@pytest.mark.parametrize("format", io.SPAN_FORMATS)
@quick
@given(data=st.data())
def test_what_is_written_reads_back(format, data):
    text = annotated("院𠮷😀Ｉa1#O", " \n\r\t\u3000\u2028", detailed=format not in ("conll", "bmes"))
    documents = data.draw(st.lists(text, min_size=1, max_size=3))
    back = read_back(documents, format)
    assert [(one.text, one.spans) for one in back] == [(one.text, one.spans) for one in documents]


@pytest.mark.parametrize("format", ["jsonl", "brat", "label-studio"])
def test_document_ids_read_back(format):
    ids = ["../up", "a/b", "50%", ".hidden", "CON", "陈 1"]
    assert {one.doc_id for one in read_back([AnnotatedText("x", [], name) for name in ids], format)} == set(ids)


def test_json_lines_keep_order_empty_texts_and_other_fields():
    lines = '{"id": "b", "text": "", "entities": []}\n{"genre": "news", "text": "医院", "entities": []}\n'
    assert io.annotation_bytes(read(lines, "a.jsonl")).decode() == lines


def test_every_bad_span_is_reported():
    lines = [
        {"text": "Ada", "entities": [{"start": 0, "end": 4, "label": "PER"}]},
        {"text": "Ada", "entities": [{"start": 0, "end": 3}]},
        {"text": "Ada", "entities": [{"start": 0, "end": 2, "label": "PER", "text": "Bo"}]},
        {"entities": []},
    ]
    with pytest.raises(InputError) as caught:
        read("\n".join(map(json.dumps, lines)), "a.jsonl")
    assert [problem[:15] for problem in caught.value.problems] == [f"a.jsonl, line {n}" for n in (1, 2, 3, 4)]


@pytest.mark.parametrize("tags", ["B-PER I-PER B-PER", "I-PER I-PER B-PER", "B-PER E-PER S-PER", "B-PER L-PER U-PER"])
def test_conll_schemes(tags):
    lines = [f"{word} NNP B-NP {tag}" for word, tag in zip(["Ada", "Kell", "Bo"], tags.split(), strict=True)]
    documents = read("\r\n".join(["-DOCSTART- -X- -X- O", "", *lines, "", "# SYM O O"]), "a.conll")
    assert [document.text for document in documents] == ["Ada Kell Bo\n#"]
    assert quoted(documents) == [("Ada Kell", "PER"), ("Bo", "PER")]


def test_conll_characters_with_positions_and_kinds():
    (document,) = read("女0\tB-PER.NOM\n人1\tI-PER.NOM\n10\tO\n家0\tI-FAC\n", "a.txt")
    assert (document.text, document.spans) == ("女人1家", [Span(0, 2, "PER", "NOM"), Span(3, 4, "FAC")])


def test_conll_words_read_back_and_faults_are_named():
    document = AnnotatedText("Mr. O'Varra's dog.\nBo left.", [Span(0, 11, "PER"), Span(19, 21, "PER")])
    assert quoted(read_back([document], "conll")) == [("Mr. O'Varra", "PER"), ("Bo", "PER")]
    with pytest.raises(InputError, match="line 2"):
        read("Ada B-PER\nKell\nleft O\n", "a.conll")
    with pytest.raises(InputError, match="overlap"):
        io.annotation_bytes([AnnotatedText("Ada Kell", [Span(0, 8, "PER"), Span(4, 8, "PER")])], "conll")


def test_brat_pieces_links_and_other_lines():
    ann = "T1\tPerson 0 3;4 8\tAda Kell\nT2\tORG 12 16\tAcme\nR1\tAt Arg1:T1 Arg2:T2\nN1\tReference T2 Wiki:5\tAcme\n"
    (document,) = read_files(a_ann=ann + "#1\tAnnotatorNotes T1\tcheck", a_txt="Ada\nKell of Acme")
    assert document.spans == [Span(0, 8, "Person"), Span(12, 16, "ORG", entity="Wiki:5")]
    assert io.to_mentions([document])[0]["type"].tolist() == ["PER", "ORG"]


@pytest.mark.parametrize(
    ("text", "start"), [("a\r\nb\r\nAda", 6), ("a\r\nb\r\nAda", 4), ("a\nb\nAda", 6), ("\ufeffAda", 1)]
)
def test_offsets_survive_changed_line_ends(text, start):
    assert quoted(read_files(a_ann=f"T1\tPER {start} {start + 3}\tAda", a_txt=text)) == [("Ada", "PER")]


def test_brat_needs_its_own_text(tmp_path):
    with pytest.raises(InputError, match=r"Add a\.txt"):
        read_files(a_ann="T1\tPER 0 3\tAda")
    with pytest.raises(InputError, match="line 1: the span from 0 to 3 should be 'Ada'"):
        read_files(a_ann="T1\tPER 0 3\tAda", a_txt="Ivo Brandt")
    io.write_annotations([AnnotatedText("Ada", [Span(0, 3, "PER")], "a")], tmp_path / "out")
    assert quoted(io.read_annotations(tmp_path / "out" / "a.ann")) == [("Ada", "PER")]


APF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file><document DOCID="a"><entity ID="a-E1" TYPE="FAC"><entity_mention ID="a-E1-1" TYPE="NOM">
<extent><charseq START="3" END="6">这家医院</charseq></extent><head><charseq START="5" END="6">医院</charseq></head>
</entity_mention></entity></document></source_file>"""


def test_ace_heads_and_extents():
    sgm = "<DOC>\n<DOCID>a</DOCID>\n<TEXT>这家医院很大</TEXT></DOC>"
    documents = read_files(a_apf_xml=APF, a_sgm=sgm)
    assert documents[0].spans == [Span(5, 7, "FAC", "NOM", extent=(3, 7), entity="a-E1")]
    assert "left out 1 spans" in io.to_mentions(documents)[0].attrs["notes"][0]
    with pytest.raises(InputError, match="XML entities"):
        read_files(a_apf_xml=APF.replace('SYSTEM "apf.v5.1.1.dtd"', '[<!ENTITY a "b">]'), a_sgm=sgm)


@pytest.mark.parametrize("start", [3, 5], ids=["code points", "UTF-16 units"])
def test_each_tool_with_either_way_of_counting(start):
    span = {"start": start, "end": start + 8, "text": "Ada Kell"}
    result = [{"type": "labels", "value": {**span, "labels": ["PER"]}}, {"type": "relation"}]
    annotations = [{"result": result}, {"result": [], "was_cancelled": True}]
    records = [
        ("label-studio", {"id": 1, "data": {"url": "x", "story": EMOJI_TEXT}, "annotations": annotations}),
        ("label-studio", {"id": 1, "text": EMOJI_TEXT, "ner": [{**span, "labels": ["PER"]}]}),
        ("prodigy", {"text": EMOJI_TEXT, "spans": [{**span, "label": "PER"}], "answer": "accept"}),
        ("doccano", {"id": 1, "text": EMOJI_TEXT, "label": [[start, start + 8, "PER"]], "Comments": []}),
        (
            "doccano",
            {"text": EMOJI_TEXT, "entities": [{"start_offset": start, "end_offset": start + 8, "label": "PER"}]},
        ),
    ]
    for format, record in records:
        documents = read(json.dumps([record]), "export.json")
        assert (documents.format, quoted(documents)) == (format, [("Ada Kell", "PER")])
        assert io.read_input(io.Upload.pasted(json.dumps(record), "a.jsonl")).mentions["start"].tolist() == [3]


def test_rejected_prodigy_tasks_are_noted():
    task = {"text": "Ada", "spans": [{"start": 0, "end": 3, "label": "ORG"}], "answer": "reject"}
    documents = read(json.dumps(task), "a.jsonl")
    assert quoted(documents) == []
    assert "rejected" in documents.notes[0]


@pytest.mark.skipif(not importlib.util.find_spec("spacy") and not os.environ.get("CI"), reason="needs the spacy extra")
def test_docbin():
    import spacy
    from spacy.tokens import DocBin

    doc = spacy.blank("en")(EMOJI_TEXT)
    doc.ents = [doc.char_span(3, 11, "PERSON", kb_id="Q1")]
    data = DocBin(docs=[doc]).to_bytes()
    row = io.read_input(io.Upload("a.spacy", data)).mentions.iloc[0]
    assert row.tolist() == ["1", 3, 11, "Ada Kell", "PER", "😀😀", "met Bo.", "Q1"]
    with pytest.raises(InputError, match="damaged"):
        io.read_annotations(io.Upload("a.spacy", data[:40]))


def test_texts_that_share_an_id_stay_apart():
    documents = [AnnotatedText(name, [Span(0, 2, "PER")], "same") for name in ("Bo", "Jo")]
    assert quoted(io.from_mentions(*io.to_mentions(documents))) == [("Bo", "PER"), ("Jo", "PER")]


def test_a_line_with_a_misspelt_list_of_entities_is_noted():
    lines = '{"text": "记者", "entities": [[0, 2, "PER"]]}\n{"text": "学生", "entites": [[0, 2, "PER"]]}'
    assert "a.jsonl, line 2" in io.read_annotations(io.Upload.pasted(lines, "a.jsonl")).notes[0]
