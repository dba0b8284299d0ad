"""The only code that reads or writes users' files. Each name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from canon.io.annotations import SPAN_FORMATS, annotation_bytes, read_annotations, write_annotations  # noqa: F401
    from canon.io.atomic import atomic_file, atomic_folder, check_free, write_bytes, write_text  # noqa: F401
    from canon.io.conversion import from_mentions, mention_frame, to_mentions  # noqa: F401
    from canon.io.documents import read_documents  # noqa: F401
    from canon.io.exports import EXPORT_FORMATS, alias_list, export_bytes, export_name, write_export  # noqa: F401
    from canon.io.headers import MENTION_COLUMNS  # noqa: F401
    from canon.io.inputs import Input, read_input  # noqa: F401
    from canon.io.mention_tables import read_mentions, read_seeds  # noqa: F401
    from canon.io.sources import Decoded, Source, Upload, decode, read_text  # noqa: F401
    from canon.io.spans import AnnotatedText, Annotations, Span  # noqa: F401
    from canon.io.tables import TABLE_FORMATS, read_table, table_bytes, write_table  # noqa: F401

_MODULES = {
    "annotations": ("SPAN_FORMATS", "annotation_bytes", "read_annotations", "write_annotations"),
    "atomic": ("atomic_file", "atomic_folder", "check_free", "write_bytes", "write_text"),
    "conversion": ("from_mentions", "mention_frame", "to_mentions"),
    "documents": ("read_documents",),
    "exports": ("EXPORT_FORMATS", "alias_list", "export_bytes", "export_name", "write_export"),
    "headers": ("MENTION_COLUMNS",),
    "inputs": ("Input", "read_input"),
    "mention_tables": ("read_mentions", "read_seeds"),
    "sources": ("Decoded", "Source", "Upload", "decode", "read_text"),
    "spans": ("AnnotatedText", "Annotations", "Span"),
    "tables": ("TABLE_FORMATS", "read_table", "table_bytes", "write_table"),
}
__all__ = [name for names in _MODULES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
