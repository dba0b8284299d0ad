"""Telling what kind of file a source is, from its first bytes and its name."""

import re

from canon.errors import InputError
from canon.io.documents.web_pages import HTML_SUFFIXES, starts_as_html
from canon.io.files.sources import Source, name_of, read_bytes, suffix_of

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".parquet", ".pq", *WORKBOOK_SUFFIXES, *JSON_SUFFIXES)
TABLE_CONTAINERS = ("parquet", "excel", "json")
TEXT_SUFFIXES = ("", ".txt", ".text", ".md")
MAIL_SUFFIXES = (".eml", ".mbox")
DOCUMENT_SUFFIXES = (*TEXT_SUFFIXES, ".pdf", ".docx", *HTML_SUFFIXES, *MAIL_SUFFIXES)
# For each kind of file that Canon does not read, what to do with it.
REMEDIES = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages", ".pptx"), "Save it as .docx, PDF or plain text."),
    **dict.fromkeys((".gz", ".7z", ".rar", ".tar"), "Unpack it, or pack it as .zip."),
    **dict.fromkeys((".msg", ".pst"), "Save the messages as .eml or .mbox."),
    ".numbers": "Save it as .xlsx or CSV.",
}
_SIGNATURES = {b"\x1f\x8b": ".gz", b"{\\rtf": ".rtf"}


def container_of(source: Source) -> str:
    """`parquet`, `excel`, `json`, `pdf`, `word`, `html`, `mail` or `text`. First bytes count for more than the name."""
    start, suffix = read_bytes(source, 1024), suffix_of(source)
    suffix = next((ending for signature, ending in _SIGNATURES.items() if start.startswith(signature)), suffix)
    if suffix in REMEDIES:
        raise InputError(f"{name_of(source)} is not a kind of file that Canon reads. {REMEDIES[suffix]}")
    if start.startswith(b"%PDF-") or suffix == ".pdf":
        return "pdf"
    if start.startswith(b"PAR1") or suffix in (".parquet", ".pq"):
        return "parquet"
    if suffix == ".docx":
        return "word"
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "excel"
    plain = start.translate(None, b"\0\xef\xbb\xbf\xff\xfe")
    if suffix in HTML_SUFFIXES or starts_as_html(plain) or (suffix == ".xls" and b"<table" in plain.lower()):
        return "html"
    if suffix in WORKBOOK_SUFFIXES and plain.lstrip().startswith(b"<"):
        raise InputError(f"{name_of(source)} is XML under the name of a workbook. Open it and save it as .xlsx.")
    if suffix in MAIL_SUFFIXES or re.match(rb"(Message-ID|Received|Return-Path|Delivered-To|MIME-Version): ", start):
        return "mail"
    return "json" if suffix in JSON_SUFFIXES or re.match(rb'\s*(```\w*\s*)?(\[\s*)?\{\s*"', plain) else "text"


def is_text_file(file: Source) -> bool:
    suffix = suffix_of(file)
    return suffix in TEXT_SUFFIXES or suffix[1:].isdigit()


def is_document_file(file: Source) -> bool:
    return is_text_file(file) or suffix_of(file) in DOCUMENT_SUFFIXES
