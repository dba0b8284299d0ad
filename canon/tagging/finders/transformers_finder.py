"""Finding mentions with a Hugging Face token classifier, with the transformers extra."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from canon.errors import InputError, MissingExtraError
from canon.io.conversion import mention_type
from canon.io.spans import Span
from canon.tagging.finders.boundaries import pieces, tidy
from canon.tagging.finders.chinese import HAN

DEFAULT_MODEL = "dslim/bert-base-NER"
PIECE_CHARACTERS = 50_000
LONGEST_WINDOW = 512  # tokens


def transformers_spans(texts: Sequence[str], model: str | None = None) -> Iterator[list[Span]]:
    classify = _load(model or DEFAULT_MODEL)
    for text in texts:
        spans = []
        for offset, piece in pieces(text, PIECE_CHARACTERS):
            # Chinese has no spaces, so whole "words" would swallow their neighbours.
            strategy = "simple" if HAN.search(piece) and piece.count(" ") < len(piece) / 20 else "first"
            for found in classify(piece, aggregation_strategy=strategy) if piece.strip() else []:
                spans.append(Span(offset + found["start"], offset + found["end"], found["entity_group"]))
        yield tidy(text, _joined(text, spans))


def _load(model: str) -> Any:
    try:
        import torch  # noqa: F401
        import transformers
    except ImportError:
        raise MissingExtraError("The transformers finder", "transformers") from None
    transformers.logging.set_verbosity_error()
    place = str(Path(model).expanduser()) if model.startswith("~") else model
    try:
        config = transformers.AutoConfig.from_pretrained(place, trust_remote_code=False)
        labels = {mention_type(label.rpartition("-")[2]) for label in config.id2label.values()}
        if not labels & {"PER", "ORG"}:
            raise InputError(
                f"The model {model!r} has no label for people or organisations. Choose one trained for named entities."
            )
        tokenizer = transformers.AutoTokenizer.from_pretrained(place, trust_remote_code=False)
        # Weights in any other format are pickles, which can run code.
        network = transformers.AutoModelForTokenClassification.from_pretrained(
            place, use_safetensors=True, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the model {model!r}. Give a Hugging Face name or a folder, with safetensors weights. "
            f"The cause: {str(error).splitlines()[0]}"
        ) from None
    positions = getattr(config, "max_position_embeddings", LONGEST_WINDOW + 2) - 2
    tokenizer.model_max_length = window = min(tokenizer.model_max_length, positions, LONGEST_WINDOW)
    # With a stride, the pipeline reads a long text in overlapping windows.
    return transformers.pipeline(
        "token-classification", network, tokenizer=tokenizer, aggregation_strategy="first", stride=window // 8
    )


def _joined(text: str, spans: list[Span]) -> list[Span]:
    """Models break a name at an initial's full stop, a hyphen or an apostrophe."""
    joined: list[Span] = []
    for span in spans:
        last = joined[-1] if joined else None
        if last and last.label == span.label:
            gap, tail = text[last.end : span.start], text[last.start : last.end].replace(".", " ").split()
            if gap in ("", "-", "'", "’") or (gap in (".", ". ") and tail and len(tail[-1]) == 1):
                joined[-1] = Span(last.start, span.end, span.label)
                continue
        joined.append(span)
    return joined
