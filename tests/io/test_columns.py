"""Which row of a table is its header, and which columns hold the names."""

import pandas as pd
import pytest

from canon import io
from canon.errors import InputError
from canon.io.columns import name_columns, other_columns


def read(text, name="a.csv", **options):
    return io.read_input(io.Upload.pasted(text, name), **options)


def names(text, **options):
    return read(text, **options).mentions["mention"].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "Name,Reaction\nIvo Brandt,share\nPetra Holm,mention\n",
        "name,Reached by,x\nIvo Brandt,text,1\nPetra Holm,body,2\n",
        "Name;Kind\nIvo Brandt;share\n\nPetra Holm;mention\n",
        "Source,Parish books\n\nName,Born\nIvo Brandt,1850\nPetra Holm,1852\n",
        "Guests\n\nName,Town\nIvo Brandt,York\nPetra Holm,Hull\n",
        "Signatory\nIvo Brandt\nPetra Holm\n",
        "Our guests\nName\nIvo Brandt\nPetra Holm\n",
        "Ivo Brandt\nPetra Holm\n",
        "No.,Supplier's name,2023,2024\n1,Ivo Brandt,5,6\n2,Petra Holm,7,8\n",
        "Given name,Family name\nIvo,Brandt\n Petra , Holm\n",
        "Spouse first name,Spouse last name,last_name,first_name\nAl,Ek,Brandt,Ivo\nBo,Ek,Holm,Petra\n",
        "Name,Surname,Town\nIvo,Brandt,York\nPetra,Holm,Hull\n",
        "Name;Vorname\nBrandt;Ivo\nHolm;Petra\n",
        "Name,Surname\nIvo Brandt,Brandt\nPetra Holm,Holm\n",
        "Full name,First name,Last name\nIvo Brandt,Ivo,Brandt\nPetra Holm,Petra,Holm\n",
        "Name,Notes,Notes\nIvo Brandt,a,b\nPetra Holm,c,d\n",
        "Author,Customer\nIvo Brandt,C17\nPetra Holm,C18\n",
    ],
)
def test_every_name_is_read_and_nothing_else(text):
    assert names(text) == ["Ivo Brandt", "Petra Holm"]


def test_a_row_of_totals_is_no_name():
    assert names("Firm;Paid\nOxley;1.200,50\nTarn;3,00\nTotal;1.203,50\n") == ["Oxley", "Tarn", ""]
    assert names("Firm,Paid\nOxley,12\nTarn,3\nTotal,7\n") == ["Oxley", "Tarn", "Total"]


def test_a_row_of_totals_leaves_the_column_of_names_out_of_the_evidence():
    sheet = io.read_mentions(io.Upload.pasted("Firm,Paid\nOxley,12\nTarn,3\nTotal,15\n"))
    assert other_columns(sheet) == ["Paid"]


def test_parts_of_a_name_are_joined_as_they_are_written():
    assert names("Last,First,Middle\nHolm,Petra,K.\nBrandt,,\n") == ["Petra K. Holm", "Brandt"]
    assert names("名,姓\n静,陈\n") == ["陈静"]
    assert names("Zed,Why\nHolm,Petra\n", column=["why", "Zed"]) == ["Petra Holm"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Name,Body\nIvo Brandt,A letter to Petra Holm\n", "names in Name and texts in Body"),
        ("Sender,Recipient\nIvo Brandt,Petra Holm\n", '--column "Sender" or --column "Recipient"'),
        ("Ivo Brandt,York,12\nPetra Holm,Hull,7\n", "no header.*--column 1"),
        ("Ivo Brandt,Donor\nPetra Holm,Donor\n", "no header"),
        ("Name,Name\nIvo,Brandt\n", "more than one column called 'Name'"),
        ('Name,Firm\nIvo,Oxley\nPetra,"\nBo,"\nAl,Tarn\n', "row 3.*ditto"),
        ('Name,Firm,Town\nIvo,Oxley,York\nPetra,",Hull\nBo,",Bath\n', "row 3.*ditto"),
        ('Name,Firm,Town\nIvo,Oxley,York\nPetra,","\n', "row 3.*ditto"),
        ("Name,Firm\n" + "Ivo Brandt,Oxley\n" * 20_000 + 'Petra,"\nBo,"\n', "row 20002.*ditto"),
    ],
    ids=lambda value: value[:30],
)
def test_a_doubt_is_put_to_the_user(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_user_settles_names_or_texts():
    text = "Name,Body\nIvo Brandt,A letter\n"
    assert names(text, column="Name") == names(text, read_as="names") == ["Ivo Brandt"]
    assert read(text, read_as="documents").documents["text"].tolist() == ["A letter"]
    assert '--column "Author"' in read("Author,Text\nIvo Brandt,A letter\n").notes[0]


def test_the_header_can_be_switched(workbook):
    assert names("Ivo Brandt,York\nIvo Brandt,York\nPetra Holm\n", column="1") == ["Ivo Brandt"] * 2 + ["Petra Holm"]
    assert names("Bellringer\nIvo Brandt\n", header=True) == ["Ivo Brandt"]
    assert names("Guest\nIvo Brandt\n", header=False) == ["Guest", "Ivo Brandt"]
    assert names("Holm, Petra\nBrandt, Ivo\n") == ["Holm, Petra", "Brandt, Ivo"]
    frame = io.read_mentions(workbook(One=[["Ivo Brandt", 3], ["Petra Holm", 4]]), column="1")
    assert frame["mention"].to_dict() == {1: "Ivo Brandt", 2: "Petra Holm"}
    assert len(names("Ivo Brandt,12\n" * 30_000, column="1")) == 30_000


def test_pasted_seeds_without_a_header_keep_their_first_row():
    pasted = io.Upload.pasted("Ivo\tBrandt\nPetra\tHolm")
    assert io.read_seeds(pasted).to_dict("list") == {"column_1": ["Ivo", "Petra"], "column_2": ["Brandt", "Holm"]}
    assert list(io.read_seeds(pasted, header=True).columns) == ["Ivo", "Brandt"]
    assert list(io.read_seeds(io.Upload.pasted("genus\tspecies\nFelis\tcatus")).columns) == ["genus", "species"]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Name,Type,Start,End\nIvo Brandt,Pledge,1990,1994\n", ["Name", "Type", "Start", "End", "mention"]),
        ("mention,type,start\nIvo Brandt,Raffle,2020-01-01\n", ["mention", "input_type", "input_start"]),
        ("Name,Joined,Left\nIvo Brandt,2001,2004\n", ["Name", "Joined", "Left", "mention"]),
        ("Name,Type\nIvo Brandt,Individual\nOxley,Company\n", ["Name", "type", "mention"]),
        ("Mention,Type,Start,End\nBRCA1,GENE,10,15\n", ["mention", "type", "start", "end"]),
    ],
)
def test_a_heading_of_canons_counts_only_if_its_values_fit(text, columns):
    assert list(read(text).mentions.columns) == columns


def test_other_columns_are_told_from_the_name_without_attrs():
    frame = read("First name,Last name,Town,entity\nIvo,Brandt,York,e1\nPetra,York,York,e2\n").mentions
    frame = pd.DataFrame(frame.to_dict("list"))
    assert (name_columns(frame), other_columns(frame)) == (["First name", "Last name"], ["Town"])


def test_files_of_one_shape_are_read_together():
    spring = io.Upload.pasted("Member,Town\nIvo Brandt,York\n", "1.csv")
    autumn = io.Upload.pasted("town;MEMBER;Phone\nHull;Petra Holm;555\n", "2.csv")
    given = io.read_input([spring, autumn, io.Upload("3.csv", spring.data)])
    assert given.mentions.drop(columns="mention").to_dict("list") == {
        "Member": ["Ivo Brandt", "Petra Holm"],
        "Town": ["York", "Hull"],
        "Phone": ["", "555"],
        "source_table": ["1.csv", "2.csv"],
    }
    assert "3.csv is a copy of 1.csv, and was left out." in given.notes
    with pytest.raises(InputError, match=r"4\.csv has no column called Member"):
        io.read_input([spring, io.Upload.pasted("Town,Total\nYork,3\n", "4.csv")])


def test_sheets_of_one_shape_are_read_together(workbook):
    book = workbook(May=[["Name"], ["Ivo Brandt"]], Sums=[["Total"], [2]], June=[["June"], ["Name"], ["Petra Holm"]])
    frame = io.read_mentions(book)
    assert frame[["mention", "source_table"]].to_numpy().tolist() == [["Ivo Brandt", "May"], ["Petra Holm", "June"]]
    assert io.read_mentions(book, sheet="June")["mention"].tolist() == ["Petra Holm"]
