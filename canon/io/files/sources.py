"""Where input comes from (a path or an upload), and how its bytes become text."""

import codecs
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import BinaryIO, NamedTuple, Self

from canon.errors import InputError
from canon.io.files import limits

MOST_EXAMPLES = 3
NAME_THE_ENCODING = "Save it as UTF-8, or name its encoding (--encoding)."


@dataclass(frozen=True)
class Upload:
    """A file held in memory. The ending of its name tells its format."""

    name: str
    data: bytes = field(repr=False)

    @classmethod
    def pasted(cls, text: str, name: str = "pasted text") -> Self:
        return cls(name, text.encode("utf-8", "replace"))


Source = str | Path | Upload


class Decoded(NamedTuple):
    text: str
    encoding: str


def name_of(source: Source) -> str:
    """What messages call this source."""
    return source.name if isinstance(source, Upload) else str(source)


def suffix_of(source: Source) -> str:
    return PurePath(name_of(source)).suffix.lower()


def size_of(source: Source) -> int:
    return len(source.data) if isinstance(source, Upload) else Path(source).expanduser().stat().st_size


def open_source(source: Source) -> BinaryIO:
    """Open a source for reading bytes, refusing one that is missing or past the size limit."""
    name = name_of(source)
    try:
        if not isinstance(source, Upload) and Path(source).expanduser().is_dir():
            raise InputError(f"{name} is a folder. Name a file in it.")
        if (size := size_of(source)) > limits.MOST_FILE_BYTES:
            raise InputError(
                f"{name} is {size / 1e6:,.0f} MB, and the limit is {limits.MOST_FILE_BYTES / 1e6:,.0f} MB. "
                "Split it into smaller files."
            )
        if isinstance(source, Upload):
            return io.BytesIO(source.data)
        if not Path(source).expanduser().is_file():
            raise InputError(f"{name} is a pipe or a device. Save its contents to a file, and name that.")
        return Path(source).expanduser().open("rb")
    except FileNotFoundError:
        raise InputError(f"{name} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None


def read_bytes(source: Source, most: int = -1) -> bytes:
    with open_source(source) as file:
        return file.read(most)


def decode(data: bytes, encoding: str | None = None, *, name: str = "The file") -> Decoded:
    """Turn bytes into text, without a byte-order mark and with line ends as they are."""
    import chardet

    if encoding is None:
        encoding = chardet.detect(data, max_bytes=len(data) + 1, compat_names=False)["encoding"] or "utf-8"
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding. Try utf-8, utf-16, cp1252, gb18030 or big5.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: this is not {encoding} text. {NAME_THE_ENCODING}") from None
    encoding = codecs.lookup(encoding).name
    return Decoded(text.removeprefix("\ufeff"), "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding)


def read_text(source: Source, encoding: str | None = None) -> Decoded:
    """Read a text file. The result unpacks as `text, encoding`."""
    return decode(read_bytes(source), encoding, name=name_of(source))


def encoding_notes(files: Mapping[str, Decoded]) -> list[str]:
    """For each encoding other than UTF-8, a note that names it and shows some words as they were read."""
    by_encoding: dict[str, list[tuple[str, str]]] = {}
    for name, (text, encoding) in files.items():
        if encoding != "utf-8" and text:
            by_encoding.setdefault(encoding, []).append((name, text))
    notes = []
    for encoding, texts in by_encoding.items():
        name, text = next(((name, text) for name, text in texts if not text.isascii()), texts[0])
        more = f" (and so were {len(texts) - 1:,} more files)" if len(texts) > 1 else ""
        notes.append(
            f"{name} was read as {encoding}{more}, which gives {_telling_words(text)}. "
            "If that is garbled, name the encoding (--encoding)."
        )
    return notes


def _telling_words(text: str) -> str:
    """A few stretches of the text, each with a letter that an encoding could get wrong and that the others lack."""
    shown: list[str] = []
    while len(shown) < MOST_EXAMPLES and (found := re.search(rf"[^\W\0-\x7f{re.escape(''.join(shown))}]", text)):
        shown.append(_words_around(text, found.start()))
    if not shown and (found := re.search(r"[^\0-\x7f]", text) or re.search(r"\w", text)):
        shown.append(_words_around(text, found.start()))
    return ", ".join(f"“{words}”" for words in shown)


def _words_around(text: str, at: int) -> str:
    before = re.search(r"(\w[\w'’-]* )?[\w'’-]*\Z", text[max(at - 25, 0) : at])
    after = re.match(r".[^\t\r\n,;|\"]*", text[at : at + 20], re.DOTALL)
    return "".join(filter(str.isprintable, "".join(part[0] for part in (before, after) if part))).strip()


def joined_encodings(encodings: Iterable[str | None]) -> str | None:
    return ", ".join(sorted(set(filter(None, encodings)))) or None


def unfenced(text: str) -> str:
    """Without the code fence that comes along when a table is copied from a chat. Lines keep their numbers."""
    if text[:200].lstrip().startswith("```") and text[-200:].rstrip().endswith("```"):
        return re.sub(r"\A(\s*)```[^\r\n]*|```\s*\Z", lambda match: match[1] or "", text)
    return text
