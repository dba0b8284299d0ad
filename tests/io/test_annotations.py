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
from canon.io.files.archives import zip_bytes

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


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("陈0\tB-PER.NAM\n静1\tI-PER.NAM\n\ufffd\ufffd0\tO\n来0\tO\n", [("陈静", "PER")]),
        ("#\tsource\t[2011]\n1\tHolm\tB-ORG\tB-PER\n2\tWerke\tI-ORG\tO\n", [("Holm Werke", "ORG")]),
        ("Ivo NNP B-NP B-PER O\nleft VBD B-VP O O\n", [("Ivo", "PER")]),
        (
            "D B-PER\n' I-PER\nArcy I-PER\n- I-PER\nHolm I-PER\n, I-PER\nJr I-PER\n. I-PER\n",
            [("D'Arcy-Holm, Jr.", "PER")],
        ),
        ("Miners B-ORG\n' I-ORG\nUnion I-ORG\n", [("Miners' Union", "ORG")]),
    ],
    ids=["damaged token", "nested", "phrase tags", "punctuation", "possessive"],
)
def test_conll_as_it_is_published(text, found):
    assert quoted(read(text, "a.txt")) == found


def test_hipe_columns():
    rows = [
        "TOKEN NE-COARSE-LIT NE-COARSE-METO NE-NESTED NEL-LIT MISC",
        "Saint B-loc O O Q7 NoSpaceAfter",
        "- I-loc O O Q7 NoSpaceAfter",
        "Malo I-loc B-org O Q7 _",
        "# O O O _ _",
    ]
    header, *lines = (row.replace(" ", "\t") for row in rows)
    given = io.read_input(io.Upload.pasted("\n".join([header, "# hipe2022:document_id = GDL-1", *lines]), "a.tsv"))
    assert given.documents.to_numpy().tolist() == [["GDL-1", "Saint-Malo #"]]
    assert given.mentions[["mention", "type", "gold_entity"]].to_numpy().tolist() == [["Saint-Malo", "LOC", "Q7"]]


@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_conllu(name):
    words = [("1", "Ivo", "NER=B-PER"), ("2-3", "Holm's", "_"), ("2", "Holm", "NER=I-PER"), ("3", "'s", "_")]
    words += [("4", "dog", "SpaceAfter=No"), ("4.1", "ran", "_"), ("5", ".", "_")]
    lines = ["\t".join([id_, form, *"_" * 7, misc]) for id_, form, misc in words]
    documents = read("\n".join(["# newdoc id = n1", "# text = O dog", *lines]), name)
    assert (documents[0].doc_id, documents[0].text) == ("n1", "Ivo Holm's dog.")
    assert quoted(documents) == [("Ivo Holm", "PER")]


def test_the_label_name_is_a_person():
    assert io.to_mentions(read("陈 B-NAME\n静 E-NAME\n", "a.bmes"))[0]["type"].tolist() == ["PER"]


def region(field, start, text):
    return {"to_name": field, "value": {"start": start, "end": start + len(text), "text": text, "labels": ["PER"]}}


def test_label_studio_tasks_of_other_shapes():
    data = {"headline": "Ivo wins", "story": "So Petra lost."}
    task = {"data": data, "annotations": [{"result": [region("body", 3, "Petra"), region("headline", 0, "Ivo")]}]}
    documents = read(json.dumps([task]), "a.json")
    assert (documents[0].text, quoted(documents)) == ("Ivo wins\n\nSo Petra lost.", [("Ivo", "PER"), ("Petra", "PER")])
    with pytest.raises(InputError, match="only a link"):
        read(json.dumps([{**task, "data": {"text": "s3://letters/1890/first-letter.txt"}}]), "a.json")
    bare = {"text": "Ivo left", "Mention": [region("", 0, "Ivo")["value"]]}
    assert io.read_input(io.Upload.pasted(json.dumps([bare]), "a.json")).mentions["mention"].tolist() == ["Ivo"]
    assert len(read("-DOCSTART- -X- O\nIvo -X- _ B-PER\n\nPetra -X- _ B-PER\n", "a.conll")) == 2


def test_each_text_counts_once_whoever_annotated_it():
    line = {"id": 4, "text": "Ivo left", "label": [[0, 3, "PER"]]}
    doccano = read_files(a_jsonl=json.dumps(line), b_jsonl=json.dumps(line), c_jsonl=json.dumps(line | {"label": []}))
    copies = [{**line, "label": [region("", 0, "Ivo")["value"]], "annotator": number} for number in (1, 2)]
    files = {"a.txt": b"Ivo left", "a.ann": b"T1\tPER 0 3\tIvo"}
    folders = zip_bytes({f"{who}/{name}": data for who in ("al", "bo") for name, data in files.items()})
    for documents in doccano, read(json.dumps(copies), "a.json"), io.read_annotations(io.Upload("a.zip", folders)):
        assert (len(documents), quoted(documents)) == (1, [("Ivo", "PER")])
        assert "repeated copies" in documents.notes[0]
    assert len(io.read_input(io.Upload.pasted(json.dumps(copies), "a.json")).mentions) == 1


def test_ace_escapes_and_premodifiers():
    def entity(kind, start, text):
        head = f'<head><charseq START="{start}" END="{start + len(text) - 1}">{text}</charseq></head>'
        return f'<entity TYPE="ORG"><entity_mention TYPE="{kind}">{head}</entity_mention></entity>'

    entities = entity("NAM", 0, "Ek &amp; Co") + entity("PRE", 13, "oil") + entity("PRE", 17, "Oxley")
    given = io.to_mentions(
        read_files(a_apf_xml=f"<source_file>{entities}</source_file>", a_sgm="<T>Ek &amp; Co, oil Oxley</T>")
    )
    assert given[0][["mention", "start"]].to_numpy().tolist() == [["Ek & Co", 0], ["Oxley", 13]]


@pytest.mark.parametrize(("before", "start"), [("So\r\n", 3), ("😀 ", 3)])
def test_brat_pieces_are_repaired_too(before, start):
    ann = f"T1\tPER {start} {start + 3};{start + 10} {start + 14}\tIvo Holm"
    assert quoted(read_files(a_ann=ann, a_txt=before + "Ivo or Bo Holm left")) == [("Ivo or Bo Holm", "PER")]


def test_brat_equivalences_give_ids():
    lines = [f"T{at + 1}\tPER {3 * at} {3 * at + 2}\tBo" for at in range(4)] + ["*\tEquiv T1 T2", "*\tEquiv T4 T2"]
    first, second, third, fourth = read_files(a_ann="\n".join(lines), a_txt="Bo Bo Bo Bo")[0].spans
    assert first.entity == second.entity == fourth.entity != third.entity


@pytest.mark.skipif(not importlib.util.find_spec("spacy") and not os.environ.get("CI"), reason="needs the spacy extra")
def test_coreference_groups_of_a_docbin_hold_no_names():
    import spacy
    from spacy.tokens import DocBin

    doc = spacy.blank("en")("Petra said she left")
    doc.spans["coref_clusters_1"] = [doc[0:1], doc[2:3]]
    doc.spans["sc"] = [doc.char_span(0, 5, "PER")]
    (document,) = io.read_annotations(io.Upload("a.spacy", DocBin(docs=[doc]).to_bytes()))
    assert document.spans == [Span(0, 5, "PER", entity="1:coref_clusters_1")]
