"""Choosing the form of the document model that suits the input."""

from canon.corpus.encoding import Corpus
from canon.errors import InputError
from canon.io.columns import other_columns
from canon.models.base import Model
from canon.models.constraints import Bundles
from canon.models.document.cells import read_corpus
from canon.models.document.grouping import is_bare_list
from canon.models.document.network import default_weights
from canon.models.document.text_model import TextModel
from canon.models.document.warming import compile_kernels


def build_model(
    corpus: Corpus, bundles: Bundles, context: bool, namesakes: float, evidence: tuple[str, ...] | None
) -> Model:
    """The arguments are those of `DocumentSettings`. A table none of whose columns is evidence is a list of names."""
    if evidence and corpus.texts is not None:
        raise InputError("Other columns are evidence only in a run without documents. Leave out one or the other.")
    compile_kernels()
    reading, report = read_corpus(corpus), []
    if evidence or (evidence is None and is_bare_list(corpus) and other_columns(corpus.table)):
        from canon.models.document.sheets.choice import choose_columns
        from canon.models.document.sheets.model import SheetModel
        from canon.models.document.sheets.names import name_fields

        names = name_fields(reading.names)
        choice = choose_columns(corpus, names, evidence)
        if choice.used:
            return SheetModel(corpus, reading, names, choice, bundles, namesakes)
        report = choice.report()
    model = TextModel(corpus, reading, bundles, default_weights(), context, namesakes)
    model.info = {"columns": report}
    return model
