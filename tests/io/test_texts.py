"""PDF, Word, HTML and e-mail, alone and together."""

import io as streams
from email.message import EmailMessage

import docx
import pytest
from docx.oxml import parse_xml

from canon import io
from canon.errors import InputError
from canon.io.documents.lists import looks_like_a_list
from canon.io.files import limits
from canon.io.files.archives import zip_bytes

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def pdf(*pages, locked=False):
    """A PDF with these lines of text on each page. A locked one has keys that the empty password does not fit."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for at, page in enumerate(pages):
        drawn = "BT /F 12 Tf 14 TL 50 700 Td " + " ".join(f"({line})'" for line in page.splitlines()) + " ET"
        resources = "/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
        objects += [f"<</Type/Page/Parent 2 0 R{resources}/Contents {5 + 2 * at} 0 R>>"]
        objects += [f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream"]
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>/ID[<00><00>]" * locked
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{lock}>>\n%%EOF".encode("cp1252")


def word():
    document = docx.Document()
    paragraph = document.add_paragraph("Ivo Bra")
    paragraph.add_run("ndt met ").bold = True
    paragraph._p.append(parse_xml(f"<w:del {WORD}><w:r><w:delText>Bo Ek</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {WORD}><w:r><w:t>Petra Holm.</w:t></w:r></w:ins>"))
    document.add_page_break()
    for cell, name in zip(document.add_table(1, 2).rows[0].cells, ["Zoë Tarn", "Al Oxley"], strict=True):
        cell.text = name
    document.save(file := streams.BytesIO())
    return file.getvalue()


def mail(subject="Minutes"):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë Tarn <zoe@example.org>", subject
    message.set_content("<p>Ask Renée O&#39;Dea.</p>", subtype="html", charset="iso-8859-1", cte="quoted-printable")
    message.add_attachment(pdf("Ivo Brandt spoke."), "application", "pdf", filename="talk.pdf")
    message.add_attachment(b"\x89PNG", "image", "png", filename="logo.png")
    return bytes(message)


def text_of(name, data):
    (text,) = io.read_input(io.Upload(name, data)).documents["text"]
    return text


def test_a_mention_in_a_pdf_knows_its_page():
    text = text_of("a.pdf", pdf("Renée Holm met Ivo Bran-\nting today.", "", "Zoë Tarn left."))
    assert text.split("\f")[0] == "Renée Holm met Ivo Bran-\nting today.\n"
    spans = [io.Span(at := text.index(name), at + len(name), "PER") for name in ("Renée Holm", "Zoë Tarn")]
    assert io.mention_frame([io.AnnotatedText(text, spans, "a")])["page"].tolist() == ["1", "3"]


def test_wrapped_lines_of_a_pdf_are_joined_but_paragraphs_and_lists_are_not():
    prose = ["The vote on the new bridge was put off by Renée", "Holm, who was in the chair."]
    roll = ["Bartholomew Featherstone Ashby", "Konstantina Papadimitriou Tarn", "Maximilian Alexander Oxleyson"]
    text = text_of("a.pdf", pdf("\n".join([*prose, "Present were", "", *roll])))
    assert text.splitlines()[:-1] == [" ".join(prose), "Present were", "", *roll]


def test_an_email_keeps_the_text_and_the_files_of_nested_parts():
    inner = EmailMessage()
    inner.set_content("Before the file.")
    inner.add_attachment(pdf("Ivo Brandt spoke."), "application", "pdf", filename="talk.pdf", disposition="inline")
    inner.add_attachment("Ask Al Oxley.", disposition="inline")
    outer = EmailMessage()
    outer.make_mixed()
    outer.attach(inner)
    body, talk = io.read_documents(io.Upload("a.eml", bytes(outer)))["text"]
    assert (body.split("\n\n\n"), talk.strip()) == (["Before the file.", "Ask Al Oxley.\n"], "Ivo Brandt spoke.")


def test_word_gives_tables_and_insertions_but_no_deleted_text():
    pages = [page.strip() for page in text_of("a.docx", word()).split("\f")]
    assert pages == ["Ivo Brandt met Petra Holm.", "Zoë Tarn\n\nAl Oxley"]


@pytest.mark.parametrize("name", ["a.html", "a.txt"])
def test_html_is_read_as_a_browser_shows_it(name):
    page = """<!DOCTYPE html><html><head><style>p {}</style></head><body><script>var Bo</script><h1>Zo&euml;</h1>
        <p><b>I</b>vo&nbsp;O&#39;Dea met
        <a href="/Al_Oxley">Petra</a><br>Holm</p><table><tr><td>Al<td>Bo</table>"""
    assert text_of(name, page.encode()) == "Zoë\n\nIvo O'Dea met Petra\nHolm\n\nAl\n\nBo"


def test_an_email_brings_its_headers_and_attached_documents():
    given = io.read_input(io.Upload("a.eml", mail()))
    assert given.documents.to_numpy().tolist() == [
        ["a", "From: Zoë Tarn <zoe@example.org>\n\nSubject: Minutes\n\nAsk Renée O'Dea."],
        ["a/talk.pdf", "Ivo Brandt spoke.\n\f"],
    ]
    assert "logo.png" in given.notes[0]
    box = b"".join(b"From zoe@example.org Mon May  6 10:00:00 2024\n" + mail(subject) for subject in "AB")
    assert io.read_documents(io.Upload("box.mbox", box))["doc_id"].tolist()[::2] == ["box-1", "box-2"]


UNREADABLE = {
    "scan.pdf": (pdf(""), "holds no text"),
    "locked.pdf": (pdf("Ivo", locked=True), "password"),
    "cut.pdf": (b"%PDF-1.7", "damaged"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(100), "password"),
    "cut.docx": (b"PK\x03\x04", "damaged"),
    "other.docx": (zip_bytes({"a": b"a"}), "damaged"),
}


def test_a_file_without_text_is_named_and_the_others_go_on():
    files = {"a.pdf": pdf("Ivo", ""), "b.docx": word(), "c.htm": b"<p>Bo</p>", "d.txt": b"Bo"}
    given = io.read_input(
        io.Upload("all.zip", zip_bytes(files | {name: data for name, (data, _) in UNREADABLE.items()}))
    )
    assert given.documents["doc_id"].tolist() == ["a", "b", "c"]
    assert "d.txt is a copy of c.htm, and was left out." in given.notes
    assert any("a.pdf, page 2: no text" in note for note in given.notes)
    for name, (data, cause) in UNREADABLE.items():
        assert any(name in note and cause in note for note in given.notes)
        with pytest.raises(InputError, match=cause):
            io.read_input(io.Upload(name, data))


@pytest.mark.parametrize(
    ("limit", "name"), [("MOST_PAGES", "a.pdf"), ("MOST_ARCHIVE_BYTES", "a.pdf"), ("MOST_ARCHIVE_BYTES", "a.docx")]
)
def test_limits_hold(monkeypatch, limit, name):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="the limit is"):
        io.read_documents(io.Upload(name, word() if name == "a.docx" else pdf("Ivo", "Bo")))


def test_short_lines_of_minutes_are_not_a_list():
    assert not looks_like_a_list("Parish Meeting\nAttending: Ivo Brandt, Petra Holm\nProposed by Al Oxley\nClosed")
    assert looks_like_a_list("Ivo Brandt\nBank of the West\nHolm, Petra")
