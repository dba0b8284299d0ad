"""Finding mentions with a Hugging Face token classifier, with the transformers extra."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from canon.errors import InputError, MissingExtraError
from canon.io.annotations.spans import Span
from canon.tagging.finders.boundaries import tidy
from canon.tagging.finders.labels import check_labels, type_of
from canon.tagging.finders.layout import pieces
from canon.tagging.finders.token_tags import Token, spans_of, split_tag

DEFAULT_MODEL = "dslim/bert-base-NER"
PIECE_CHARACTERS = 50_000
LONGEST_WINDOW = 256  # tokens. Models that were trained on single sentences tag worse late in a longer window.
SPACE_TOKENS = ("▁", "Ġ")  # of SentencePiece and of byte-level BPE
# Text between spaces, cut after a bracket, a dash, a slash or a quotation mark that is no apostrophe.
_CHUNK = re.compile(r"""\S*?(?:["“„«(\[—–/]|(?<!\w)['‘])|\S+""")


def transformers_spans(texts: Sequence[str], model: str | None = None) -> Iterator[list[Span]]:
    classifier = _Classifier(model or DEFAULT_MODEL)
    for text in texts:
        tokens = (token for offset, piece in pieces(text, PIECE_CHARACTERS) for token in classifier.read(piece, offset))
        yield tidy(text, spans_of(text, tokens))


def _spaced(text: str, offset: int) -> tuple[str, list[int]]:
    """The text with one space before each word, and the place in the document of each of its characters.

    RoBERTa and XLM-R know the start of a word by its space, which a line break or a quotation mark would hide.
    """
    chunks = list(_CHUNK.finditer(text))
    places = [offset + place for chunk in chunks for place in (chunk.start(), *range(*chunk.span()))]
    return "".join(" " + chunk[0] for chunk in chunks), places


class _Classifier:
    def __init__(self, model: str) -> None:
        try:
            import torch
            import transformers
        except ImportError:
            raise MissingExtraError("The transformers finder", "transformers") from None
        transformers.logging.set_verbosity_error()
        place = str(Path(model).expanduser()) if model.startswith("~") else model
        try:
            config = transformers.AutoConfig.from_pretrained(place, trust_remote_code=False)
            tags = [split_tag(tag) for _, tag in sorted(config.id2label.items())]
            check_labels((label for _, label in tags if label), model)
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(place, trust_remote_code=False)
            # Weights in any other format are pickles, which can run code.
            self.network = transformers.AutoModelForTokenClassification.from_pretrained(
                place, use_safetensors=True, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot load the model {model!r}. Give a Hugging Face name or a folder, with safetensors weights. "
                f"The cause: {str(error).splitlines()[0]}"
            ) from None
        if not self.tokenizer.is_fast:
            raise InputError(f"The tokenizer of {model!r} gives no offsets. Choose a model with a tokenizer.json.")
        if torch.accelerator.is_available():
            self.network.to(torch.accelerator.current_accelerator())
        self.tags = [(position, type_of(label) if label else None) for position, label in tags]
        positions = getattr(config, "max_position_embeddings", LONGEST_WINDOW + 2) - 2
        self.window = min(self.tokenizer.model_max_length, positions, LONGEST_WINDOW)

    def read(self, text: str, offset: int) -> Iterator[Token]:
        """The tagged tokens of a text that starts at `offset` in its document."""
        spaced, places = _spaced(text, offset)
        carried = None
        for name, (start, end), probabilities in self._classify(spaced) if spaced else ():
            position, label = self.tags[probabilities.index(max(probabilities))]
            probability = sum(p for p, (_, other) in zip(probabilities, self.tags, strict=True) if other == label)
            tag = position, label, round(min(probability, 1), 4)
            characters = spaced[start:end]
            if name in SPACE_TOKENS or not characters.strip():
                # A rare word's first token is a bare space, and so that is where the word's tag may be.
                carried = tag if label else None
                continue
            start, end = end - len(characters.lstrip()), start + len(characters.rstrip())
            yield Token(places[start], places[end - 1] + 1, *(carried or tag))
            carried = None

    def _classify(self, text: str) -> Iterator[tuple[str, tuple[int, int], list[float]]]:
        """Each token with its offsets and its probability of each tag. Windows overlap, and share the overlap out."""
        import torch

        margin = self.window // 16
        encoded = self.tokenizer(
            text, truncation=True, max_length=self.window, stride=2 * margin, return_overflowing_tokens=True
        )
        names = [name for name in self.tokenizer.model_input_names if name in encoded]
        for number, window in enumerate(encoded.encodings):
            inputs = {name: torch.tensor([encoded[name][number]], device=self.network.device) for name in names}
            with torch.inference_mode():
                probabilities = self.network(**inputs).logits[0].float().softmax(-1).tolist()
            rows = zip(window.tokens, window.offsets, probabilities, strict=True)
            tokens = [row for row, sequence in zip(rows, window.sequence_ids, strict=True) if sequence is not None]
            is_last = number == len(encoded.encodings) - 1
            yield from tokens[margin if number else 0 : len(tokens) - (0 if is_last else margin)]
