"""The text of one document file: plain text, PDF, Word, HTML or e-mail. A form feed ends each page."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from threading import Lock
from typing import TYPE_CHECKING, Any

from canon.errors import InputError
from canon.io.annotations.spans import PAGE_BREAK
from canon.io.documents.pdf_pages import page_paragraphs
from canon.io.documents.web_pages import page_text
from canon.io.files import limits
from canon.io.files.archives import ZIP_ERRORS, check_expansion
from canon.io.files.containers import container_of, is_document_file
from canon.io.files.sources import Decoded, Source, Upload, decode, name_of, open_source, read_bytes, read_text
from canon.io.tables.frames import some_rows

if TYPE_CHECKING:
    from email.message import EmailMessage, MIMEPart

MAIL_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_pdfium = Lock()  # PDFium may be used by only one thread at a time, and each browser tab has its own


class UnreadableError(InputError):
    """A document that has no text to give. Among several, it is named and the others go on."""


@dataclass
class Texts:
    """What a file held. A mailbox or a message with attachments holds several texts."""

    texts: dict[str, str]  # by what each adds to the file's id
    decoded: Decoded | None = None
    notes: list[str] = field(default_factory=list)


def read_texts(source: Source, encoding: str | None = None) -> Texts:
    match container_of(source):
        case "pdf":
            return _read_pdf(source)
        case "word":
            return _read_word(source)
        case "mail":
            return _read_mail(source, encoding)
        case "html":
            decoded = read_text(source, encoding)
            decoded = decoded._replace(text=page_text(decoded.text))
        case "text" | "json":
            decoded = read_text(source, encoding)
        case _:
            raise UnreadableError(f"{name_of(source)} is not a document that Canon reads. Save it as .docx or PDF.")
    return Texts({"": decoded.text}, decoded)


def _read_pdf(source: Source) -> Texts:
    import pypdfium2

    name, pages, size = name_of(source), [], 0
    try:
        with _pdfium, pypdfium2.PdfDocument(read_bytes(source)) as pdf:
            if len(pdf) > limits.MOST_PAGES:
                raise InputError(f"{name} has {len(pdf):,} pages, and the limit is {limits.MOST_PAGES:,}. Split it.")
            for page in pdf:
                pages.append(page_paragraphs(page))
                page.close()
                check_expansion(name, size := size + len(pages[-1]))
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise UnreadableError(f"{name} is protected by a password. Save it without one.") from None
        raise UnreadableError(f"{name} is damaged or not a PDF. Save or download it again.") from None
    remedy = "A scan needs text recognition (OCR) first."
    blank = [number for number, text in enumerate(pages, 1) if not text.strip()]
    if len(blank) == len(pages):
        raise UnreadableError(f"{name} holds no text. {remedy}")
    notes = [f"{name}, {some_rows(blank, 'page')}: no text. {remedy}"] if blank else []
    return Texts({"": "".join(f"{text}\n{PAGE_BREAK}" for text in pages)}, notes=notes)


def _read_word(source: Source) -> Texts:
    """The body, with its tables, text boxes and tracked insertions, and then the footnotes and endnotes."""
    import docx
    from docx.oxml import parse_xml

    name = name_of(source)
    if read_bytes(source, 2) != b"PK":
        raise UnreadableError(f"{name} is protected by a password, or is an old .doc file. Save it as a plain .docx.")
    try:
        with open_source(source) as file:
            check_expansion(name, sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()))
            document = docx.Document(file)
        parts = [
            link.target_part
            for link in document.part.rels.values()
            if link.reltype.endswith(("/footnotes", "/endnotes"))
        ]
        body, *notes = document.element, *(parse_xml(part.blob) for part in parts)
    except (*ZIP_ERRORS, KeyError, ValueError, SyntaxError, AttributeError, RuntimeError):
        raise UnreadableError(
            f"{name} is damaged, or not a Word file of the usual kind. Save it again as a Word Document (.docx)."
        ) from None
    # Word records where it last broke the pages. Other programs record only the breaks that the author typed.
    rendered = body.find(f".//{_WORD}lastRenderedPageBreak") is not None
    text = "\n\n".join("".join(_word_pieces(part, rendered)).strip("\n") for part in (body, *notes)).rstrip()
    if not text:
        raise UnreadableError(f"{name} holds no text. A scan needs text recognition (OCR) first.")
    return Texts({"": text + "\n"})


def _word_pieces(element: Any, rendered: bool) -> Iterator[str]:
    for node in element:
        tag = str(node.tag).rpartition("}")[2]
        if tag == "t":
            yield node.text or ""
        elif tag == "br" and node.get(f"{_WORD}type") == "page":
            yield "\n" if rendered else f"\n{PAGE_BREAK}"
        elif tag in _WORD_MARKS:
            yield _WORD_MARKS[tag]
        elif tag not in _WORD_UNSEEN:
            yield "\n\n" * (tag == "txbxContent")
            yield from _word_pieces(node, rendered)
            yield "\n\n" * (tag == "p")


_WORD_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "lastRenderedPageBreak": PAGE_BREAK}
_WORD_UNSEEN = ("pPr", "del", "moveFrom", "Fallback", "rt")  # settings, deleted text, second copies and ruby text


def _read_mail(source: Source, encoding: str | None) -> Texts:
    from email import message_from_bytes, policy

    name, data = name_of(source), read_bytes(source)
    # In a mailbox, a line with the sender and the date begins each message.
    messages = re.split(rb"(?m)^From \S+ +\w{3} [^\n]*\d:\d\d[^\n]*\n", data) if data.startswith(b"From ") else [data]
    messages = [message for message in messages if message.strip()]
    found = Texts({})
    for number, message in enumerate(messages, 1):
        try:
            parsed = message_from_bytes(message, policy=policy.default)
            _add_message(found, parsed, name, f"-{number}" * (len(messages) > 1), encoding)
        except (ValueError, LookupError, AttributeError, RecursionError):
            found.notes.append(f"{name}: message {number} is damaged, and was left out.")
    if not found.texts:
        raise UnreadableError(f"{name} is damaged or not an e-mail. Save the message again as .eml.")
    return found


def _parts(message: "MIMEPart") -> Iterator["MIMEPart"]:
    """The parts at any depth. Signed mail nests its attachments, and Apple Mail cuts the body in two around each."""
    if message.get_content_maintype() == "multipart":
        for part in message.iter_parts():
            yield from _parts(part)
    else:
        yield message


def _add_message(found: Texts, message: "EmailMessage", name: str, key: str, encoding: str | None) -> None:
    """Add a message with its main headers, and then each attachment that is a document."""
    paragraphs = [f"{header}: {message[header]}" for header in MAIL_HEADERS if message[header]]
    body, attachments = message.get_body(("plain", "html")), []
    for part in _parts(message):
        is_text = part.get_content_maintype() == "text" and not (part.get_filename() or part.is_attachment())
        if part is body or (is_text and body is not None and part.get_content_type() == body.get_content_type()):
            declared = part.get_content_charset()
            decoded = decode(bytes(part.get_payload(decode=True)), encoding, name=name) if declared is None else None
            text = decoded.text if decoded else part.get_content()
            found.decoded = decoded or found.decoded
            paragraphs.append(page_text(text) if part.get_content_subtype() == "html" else text)
        elif not is_text:  # Any other text is the body again, in another form.
            attachments.append(part)
    found.texts[key] = "\n\n".join(paragraphs).encode("utf-8", "replace").decode()
    for number, part in enumerate(attachments, 1):
        title = part.get_filename() or f"attachment {number}"
        inner = f"{key}/{title}" if f"{key}/{title}" not in found.texts else f"{key}/{number} {title}"
        if part.get_content_type() == "message/rfc822":
            _add_message(found, part.get_content(), name, inner, encoding)
            continue
        attached = Upload(f"{name}{inner}", bytes(part.get_payload(decode=True) or b""))
        try:
            if not (part.get_filename() and is_document_file(attached)):
                raise UnreadableError(f"{attached.name} is not a document, and was left out.")
            read = read_texts(attached, encoding or part.get_content_charset())
        except InputError as error:
            found.notes += error.problems
        else:
            found.texts |= {inner + more: text for more, text in read.texts.items()}
            found.notes += read.notes
            check_expansion(name, sum(map(len, found.texts.values())))
