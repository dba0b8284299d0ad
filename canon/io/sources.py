"""Where input comes from (a path or an upload), and how its bytes become text."""

import codecs
import io
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import BinaryIO, NamedTuple, Self

from canon.errors import InputError
from canon.io import limits

# Left to choose among every encoding, the detector misreads short files.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "gb18030", "big5"]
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


def stem_of(source: Source) -> str:
    return PurePath(name_of(source)).stem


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
    if "\0" in text[:4096]:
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
    return b"\0" not in data[:4096]


def _detect(data: bytes, name: str) -> str:
    if is_utf8(data):
        return "utf-8"
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise InputError(f"{name} is not text in UTF-8, UTF-16, Windows-1252, GB18030 or Big5. {NAME_THE_ENCODING}")
    return match.encoding
