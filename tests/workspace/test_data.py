import pandas as pd
import pytest

from canon import io
from canon.corpus.seeds import are_organisations
from canon.errors import InputError
from canon.io import Span, Upload
from canon.workspace import intake
from canon.workspace.documents import Document, find_documents
from canon.workspace.queries.passages import passages

TEXT = "😀 Dr. Ada Kell met Bo Voss. Kell left."


def frames(doc_id="a", text=TEXT, names=("Ada Kell", "Bo Voss")):
    rows = [(doc_id, text.index(name), text.index(name) + len(name), name) for name in names]
    return pd.DataFrame(rows, columns=["doc_id", "start", "end", "mention"]), pd.DataFrame(
        [{"doc_id": doc_id, "text": text}]
    )


def test_added_data_goes_at_the_end_and_is_undone_as_one(project):
    project.add_data(*frames())
    project.add_data(pd.DataFrame({"mention": ["NA"], "box": ["007"]}))
    assert project.data.mentions[["mention", "box"]].to_numpy().tolist() == [
        ["Ada Kell", ""],
        ["Bo Voss", ""],
        ["NA", "007"],
    ]
    assert project.data.figures == {"documents": 1, "mentions": 3, "spellings": 3, "name words": 5, "context words": 0}
    project.undo()
    assert project.data.size == 2


def test_a_known_document_is_left_out_and_a_taken_id_is_changed(project):
    project.add_data(*frames())
    with pytest.raises(InputError, match="already"):
        project.add_data(*frames())
    both = zip(frames("b"), frames("a", "Ivo Brandt spoke.", ["Ivo Brandt"]), strict=True)
    project.add_data(*(pd.concat(pair) for pair in both))
    assert project.data.mentions["doc_id"].tolist() == ["a", "a", "a (2)"]
    assert project.data.texts(["a (2)"]) == {"a (2)": "Ivo Brandt spoke."}
    assert "left out 1 document" in project.history()[0].description


def test_span_edits_never_move_a_mention(project):
    project.add_data(*frames())
    document = Document(project, "a")
    document.save(document.section(0), [Span(2, 14, "PER"), Span(28, 32, "PER")])
    assert project.data.mentions["mention"].tolist() == ["Dr. Ada Kell", "Bo Voss", "Kell"]
    assert project.decisions.junk().tolist() == [1]
    assert Document(project, "a").section(0).spans == {0: Span(2, 14, "PER"), 2: Span(28, 32, "PER")}
    project.undo()
    assert Document(project, "a").section(0) == document.section(0)
    assert project.data.mentions["mention"].tolist() == ["Ada Kell", "Bo Voss"]


def test_a_long_document_is_cut_between_mentions(project):
    text = "Ada Kell " * 3000
    mentions = pd.DataFrame({"doc_id": "a", "start": range(0, len(text), 9), "mention": "Ada Kell"})
    project.add_data(mentions.assign(end=mentions["start"] + 8), pd.DataFrame({"doc_id": ["a"], "text": [text]}))
    document = Document(project, "a")
    sections = [document.section(number) for number in range(document.section_count)]
    assert len(sections) > 1 and "".join(section.text for section in sections) == text
    assert sum(len(section.spans) for section in sections) == 3000
    assert 2999 in sections[document.section_of(2999)].spans
    assert (len(find_documents(project.data, "KELL")), len(find_documents(project.data, "Voss"))) == (1, 0)


def test_a_tables_columns_can_be_given_any_role():
    table = intake.read([Upload("list.csv", "Who;Letter;Type\nRenée Ault;7;draft\n".encode("cp1252"))]).table
    assert intake.guess_holds(table) == "names"
    reading = intake.as_names(table, ["Who"], {"doc_id": "Letter", "type": None})
    assert reading.mentions.to_dict("records") == [
        {"Who": "Renée Ault", "doc_id": "7", "Type": "draft", "mention": "Renée Ault"}
    ]
    assert reading.encoding == "cp1252"
    with pytest.raises(InputError, match="chosen twice"):
        intake.as_names(table, ["Who"], {"doc_id": "Who"})


def test_a_mention_table_takes_the_other_files_as_its_documents():
    files = [Upload("a.txt", TEXT.encode()), Upload("names.csv", b"doc_id,mention\na,Kell\n")]
    reading = intake.read(files)
    assert (reading.mentions["mention"].tolist(), reading.documents["doc_id"].tolist()) == (["Kell"], ["a"])


def test_an_uploaded_folder_keeps_its_subfolders_apart():
    files = [Upload(f"box/{name}", name.encode()) for name in ("1890/a.txt", "1891/a.txt", ".DS_Store", "scan.png")]
    reading = intake.read_folder(files)
    assert reading.source == "box"
    assert reading.documents["doc_id"].tolist() == ["1890/a", "1891/a"]
    assert "scan.png" in reading.notes[0]


def test_names_are_found_in_the_background(project):
    reading = intake.read_pasted("Dr. Ada Kell met Mr. Owen Farrow on Monday. Kell left early.", "documents")
    status = intake.add_documents(project, reading.documents, source=reading.source).wait()
    assert status.state == "finished", status.error
    assert {"Dr. Ada Kell", "Mr. Owen Farrow"} <= set(project.data.mentions["mention"])


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("Acme Corp.\nBank of the West\nIBM", "names"),
        ("No.\tWho\n1\tada kell, of the old mill", "names"),
        ("王小明\n李华", "names"),
        ("Dear Ada,\nI met Mr. Farrow on Monday.\nHe sends his love.", "documents"),
        ("王小明来了。\n李华走了。", "documents"),
        ("Ada Kell met Bo Voss.", "documents"),
    ],
)
def test_a_pasted_list_is_told_from_prose(text, holds):
    assert intake.guess_pasted(text) == holds


def test_a_comma_inside_a_pasted_name_does_not_make_columns():
    names = ["Ashby, John", 'Holt, Thomas "Tom"', "Ada Kell"]
    assert intake.read_pasted("\n".join(names), "names").table["column_1"].tolist() == names
    for table in "Who,Town\nAda Kell,York", "Name, Town\nAda Kell, York":
        assert intake.read_pasted(table, "names").table.shape == (1, 2)


@pytest.mark.parametrize("heading", ["Donor’s Name", "Who"])
def test_the_column_of_names_is_found_under_any_heading(heading):
    text = f"No.\tDate\tTown\t{heading}\n1\t3 May 1911\tLeeds\tJohn Ashby\n2\t4 May 1911\tNew Mills\tMary Ashby"
    assert intake.guess_name_columns(intake.read_pasted(text, "names").table) == [heading]


def test_organisations_get_their_columns_unless_the_seeds_were_touched(workspace):
    table = io.read_mentions(Upload.pasted("Acme Corp.\nACME Corporation\nIBM"))
    assert are_organisations(table["mention"])
    assert not are_organisations(pd.Series(["Ada Kell", "Margaret Court", "Bo Voss", "Ivo Brandt", ""]))
    new, edited = workspace.create("New"), workspace.create("Edited")
    edited.seeds.remove_column("suffix")
    for project in new, edited:
        intake.add_names(project, intake.as_organisations(intake.Reading(table)))
    assert (new.seeds.columns, edited.seeds.columns) == (["name", "legal form"], ["title", "first", "middle", "last"])


def test_a_text_file_may_be_a_list_of_names():
    assert not intake.is_a_list(intake.read([Upload("letter.txt", TEXT.encode())]))
    files = [Upload("names.txt", b"Ada Kell\nBo Voss\nKell, Ada\n")]
    assert intake.is_a_list(intake.read(files))
    reading = intake.read(files, as_table=True)
    assert (reading.source, reading.table["column_1"].tolist()) == ("names.txt", ["Ada Kell", "Bo Voss", "Kell, Ada"])


def test_a_passage_names_its_page_and_shows_no_page_break(project):
    mentions = pd.DataFrame({"doc_id": ["a"], "start": 7, "end": 16, "mention": "Ida Marsh"})
    project.add_data(mentions, pd.DataFrame({"doc_id": ["a"], "text": ["Cover.\fIda Marsh wrote.\f"]}))
    (shown,) = passages(project.data.mentions, [0], project.data, 50)
    assert (shown.left, shown.right, shown.place) == ("Cover.\n", " wrote.\n", "a, p. 2")
