"""Where input comes from (a path or an upload), and how its bytes become text."""

import codecs
import io
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import BinaryIO, NamedTuple, Self

from canon.errors import InputError
from canon.io import limits

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
CHINESE_RUN = re.compile(rb"([\xb0-\xfe])(?!\1)[\xa1-\xfe]{3}")  # no Western word has four accents in a row
CHINESE_WORD = re.compile(rb"[\xa1-\xfe](?<![A-Za-z].)(?:[\xa1-\xfe]|[\x40-\xa0][\x81-\xfe][\x40-\xfe])(?![a-z])")
UTF8_ACCENT = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x90-\xa6]")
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
    encoding = encoding or _detect(data, name)
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding. Try utf-8, utf-16, cp1252, gb18030 or big5.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: this is not {encoding} text. {NAME_THE_ENCODING}") from None
    if _is_binary(text[:4096]):
        raise InputError(f"{name} is not a text file, or not {encoding} text. {NAME_THE_ENCODING}")
    return Decoded(text.removeprefix("\ufeff"), codecs.lookup(encoding).name)


def read_text(source: Source, encoding: str | None = None) -> Decoded:
    """Read a text file. The result unpacks as `text, encoding`."""
    return decode(read_bytes(source), encoding, name=name_of(source))


def is_utf8(data: bytes, *, whole: bool = True) -> bool:
    try:
        codecs.utf_8_decode(data, "strict", whole)
    except UnicodeDecodeError:
        return False
    return not _is_binary(data[:4096].decode("latin-1"))


def _is_binary(start: str) -> bool:
    return start.count("\0") > max(1, len(start) // 10)


def _detect(data: bytes, name: str) -> str:
    if is_utf8(data):
        return "utf-8"
    import chardet

    # Left to itself, the detector takes GB18030 for Windows-1252 wherever most of the file is in Latin letters.
    legacy = [] if CHINESE_RUN.search(data) else ["cp1252"]
    legacy += ["gb18030", "big5hkscs"] if not legacy or CHINESE_WORD.search(data) else []
    encoding = chardet.detect(
        data, max_bytes=len(data), include_encodings=UNICODE + legacy, compat_names=False, no_match_encoding=None
    )["encoding"]
    if encoding is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16, Windows-1252, GB18030 or Big5. {NAME_THE_ENCODING}")
    # UTF-8 with a few foreign bytes in it must be refused at those bytes, not garbled throughout.
    return "utf-8" if encoding == "cp1252" and UTF8_ACCENT.search(data) else encoding


def unfenced(text: str) -> str:
    """Without the code fence that comes along when a table is copied from a chat. Lines keep their numbers."""
    if text[:200].lstrip().startswith("```") and text[-200:].rstrip().endswith("```"):
        return re.sub(r"\A(\s*)```[^\r\n]*|```\s*\Z", lambda match: match[1] or "", text)
    return text
