"""The Chinese tagger's commands: `canon tag`, `canon train`, `canon tagger-tables` and `canon rebuild-tagger`."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import canon
from canon.cli.console import step_progress, tell
from canon.cli.options import AsJson, Encoding, Overwrite, Scheduler
from canon.cli.outputs import check_output
from canon.errors import InputError
from canon.workspace.wording import count

if TYPE_CHECKING:
    from canon.io.annotations.spans import Annotations
    from canon.tagging.nominal.scoring import Scores

Corpus = Annotated[Path, typer.Argument(metavar="TRAIN", help="Labelled text: JSON Lines, CoNLL, brat or ACE.")]
Dictionary = Annotated[Path | None, typer.Option(help="A table of word and category, in place of Canon's.")]
Parser = Annotated[str, typer.Option(help="Where noun phrases come from: chunker or spacy.")]


def _noted(documents: "Annotations") -> "Annotations":
    tell(*documents.notes)
    return documents


def _labelled(source: Path, encoding: str | None, purpose: str | None) -> list["canon.AnnotatedText"]:
    from canon.io import read_annotations
    from canon.tagging.nominal.batch import LONGEST_WORD
    from canon.tagging.nominal.corpus import checked_corpus

    documents = checked_corpus(_noted(read_annotations(source, encoding=encoding)), purpose)
    if long := sum(span.end - span.start > LONGEST_WORD for document in documents for span in document.spans):
        tell(f"{source}: the tagger cannot learn {count(long, 'head')} of more than {LONGEST_WORD} characters.")
    return documents


def _print_scores(scores: "Scores") -> None:
    print(scores.table().reset_index().to_string(index=False, float_format="{:.3f}".format))


def tag(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="JSON Lines, text files, CoNLL, brat or ACE.")],
    out: Annotated[Path, typer.Option(help="The tagged text. Its ending gives the format: .jsonl, .conll, .bmes.")],
    model: Annotated[Path | None, typer.Option(help="Your own model: its folder, or a zip of that.")] = None,
    format: Annotated[str | None, typer.Option(help="jsonl, conll, bmes, brat or label-studio.")] = None,
    lines: Annotated[bool, typer.Option("--lines", help="Take each line of a text file as a text.")] = False,
    score: Annotated[bool, typer.Option("--score", help="Also score the result against the input's labels.")] = False,
    parser: Annotated[str | None, typer.Option(help="chunker or spacy, in place of the model's own.")] = None,
    scheduler: Scheduler = None,
    encoding: Encoding = None,
    overwrite: Overwrite = False,
) -> None:
    """Tag nominal mentions in Chinese text."""
    from canon import io
    from canon.io.annotations.formats import is_written_as_folder, span_format_of
    from canon.tagging.nominal.corpus import checked_corpus
    from canon.tagging.nominal.files import read_texts
    from canon.tagging.nominal.scoring import score_spans

    format = span_format_of(out, format)
    check_output(out, [source], overwrite=overwrite, folder=is_written_as_folder(out, format))
    io.check_not_input([out], [model])
    tagger = canon.load_tagger(model)
    if parser:
        tagger = replace(tagger, settings=replace(tagger.settings, parser=parser))
    documents = _noted(read_texts(source, encoding=encoding, lines=lines))
    gold = checked_corpus(documents, "score against") if score else None
    with canon.connect(scheduler) as executor:
        tagged = tagger.tag_documents(documents, executor)
    io.write_annotations(tagged, out, format=format, overwrite=overwrite)
    counts = Counter(span.label for document in tagged for span in document.spans)
    by_class = f" ({', '.join(f'{n:,} {label}' for label, n in counts.most_common())})" if counts else ""
    print(f"{count(counts.total(), 'mention')}{by_class} in {count(len(tagged), 'text')}, in {out}")
    if gold:
        _print_scores(score_spans(gold, [document.spans for document in tagged]))


def train(
    source: Corpus,
    out: Annotated[Path, typer.Option(help="The folder for the model.")],
    dev: Annotated[Path | None, typer.Option(help="Labelled text to score the model on. It is not trained on.")] = None,
    with_default_corpus: Annotated[
        bool, typer.Option("--with-default-corpus", help="Add the default corpus, and continue from the default model.")
    ] = False,
    paper: Annotated[bool, typer.Option("--paper", help="Train the paper's system, with no additions.")] = False,
    variance: Annotated[
        str | None, typer.Option(help="The prior's variance, or cv to choose it by 10-fold cross-validation.")
    ] = None,
    cutoff: Annotated[
        int | None, typer.Option(help="In place of the prior, drop features seen this often or less. The paper: 5.")
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(
            help="Switch off simple, syntactic, semantic, character, context, cluster or network. Repeatable."
        ),
    ] = None,
    dictionary: Dictionary = None,
    parser: Parser = "chunker",
    encoding: Encoding = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a tagger of Chinese nominal mentions."""
    from canon.io import check_free
    from canon.tagging.nominal import corpus
    from canon.tagging.nominal.files import read_dictionary
    from canon.tagging.nominal.training import default_start

    settings = (canon.TaggerSettings.paper if paper else canon.TaggerSettings)(parser=parser).without(*without or ())
    choose_variance = (variance or "").lower() == "cv"
    if cutoff is not None:
        if variance:
            raise InputError("--cutoff trains without a prior, so it has no --variance. Use one of them.")
        settings = settings.with_cutoff(cutoff)
    elif variance and not choose_variance:
        try:
            settings = replace(settings, variance=float(variance))
        except ValueError:
            raise InputError(f"--variance {variance} is neither a number nor cv.") from None
    check_free(out, overwrite=overwrite, folder=True)
    documents = _labelled(source, encoding, None if with_default_corpus else "train on")
    held_out = _labelled(dev, encoding, "score against") if dev else None
    words = read_dictionary(dictionary, encoding=encoding) if dictionary else None
    if with_default_corpus:
        documents = corpus.with_default_corpus(documents)

    if choose_variance:
        with step_progress() as progress:
            scores = canon.cross_validate_variance(documents, settings, dictionary=words, progress=progress)
        settings = replace(settings, variance=next(iter(scores)))
        print("Cross-validated F by variance:", ", ".join(f"{key:g}: {f1:.3f}" for key, f1 in sorted(scores.items())))
    with step_progress() as progress:
        start = default_start(settings, words) if with_default_corpus else None
        tagger = canon.train_tagger(documents, settings, dictionary=words, start=start, progress=progress)
    canon.save_tagger(tagger, out, overwrite=overwrite)
    print(f"{tagger.summary()}. The model is in {out}")
    if held_out:
        _print_scores(canon.score_tagger(tagger, held_out))


def tagger_tables(
    source: Annotated[
        Path | None, typer.Argument(metavar="[TRAIN]", help="Labelled text. By default, the corpus in Canon.")
    ] = None,
    dev: Annotated[Path | None, typer.Option(help="The evaluation set. By default, half of TRAIN.")] = None,
    dictionary: Dictionary = None,
    parser: Parser = "chunker",
    as_json: AsJson = False,
    encoding: Encoding = None,
) -> None:
    """Print the four tables of the nominal-tagging paper for a labelled corpus."""
    from canon.tagging.nominal.corpus import default_corpus
    from canon.tagging.nominal.experiments import tables_as_json
    from canon.tagging.nominal.files import read_dictionary

    settings = canon.TaggerSettings.paper(parser=parser)
    training = _labelled(source, encoding, "train on") if source else default_corpus()
    evaluation = _labelled(dev, encoding, "score against") if dev else None
    words = read_dictionary(dictionary, encoding=encoding) if dictionary else None
    with step_progress() as progress:
        tables = canon.tagger_tables(training, evaluation, settings=settings, dictionary=words, progress=progress)
    if as_json:
        print(json.dumps(tables_as_json(tables), indent=2))
    else:
        print(
            "\n\n".join(f"{title}\n{table.to_string(float_format='{:.2f}'.format)}" for title, table in tables.items())
        )


def rebuild_tagger(
    out: Annotated[
        Path | None, typer.Option(help="A folder for the model. By default it replaces Canon's own.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Train the default tagger further on the corpus that comes with Canon, as after editing that."""
    from canon.io import check_free
    from canon.tagging.nominal.corpus import default_corpus
    from canon.tagging.nominal.store import DEFAULT_MODEL

    folder, overwrite = out or DEFAULT_MODEL, overwrite or out is None
    check_free(folder, overwrite=overwrite, folder=True)
    with step_progress() as progress:
        tagger = canon.train_tagger(default_corpus(), start=canon.load_tagger(), progress=progress)
    canon.save_tagger(tagger, folder, overwrite=overwrite)
    print(f"{tagger.summary()}. The model is in {folder}")
