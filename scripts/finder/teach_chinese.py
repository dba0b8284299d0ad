"""Fine-tune bert-base-chinese on labelled names, and label plain Chinese text with it for the finder to learn from.

    python scripts/finder/teach_chinese.py CLONES WORK SPANS

SPANS is the folder of zh-wiki.jsonl. It writes WORK/zh-NAME.jsonl for each source. It needs the transformers extra.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from sources import plain_chinese, read_labelled, write_labelled
from transformers import AutoModelForTokenClassification, AutoTokenizer

from canon.io.annotations.spans import AnnotatedText, Span
from canon.tagging.nominal.corpus import split_fold
from canon.tagging.nominal.text import fold, sentence_bounds

BERT, LAYERS, FROZEN_LAYERS = "google-bert/bert-base-chinese", 8, 3
TAGS = ["O", *(f"{place}-{label}" for label in ("PER", "ORG", "LOC") for place in "BI")]
EPOCHS, RATE, BATCH_CHARACTERS, LONGEST = 2, 1e-4, 700, 400
VOCABULARY = AutoTokenizer.from_pretrained(BERT).get_vocab()


def batches(texts: list[str], size: int) -> Iterator[list[int]]:
    """The numbers of texts of like length, with about `size` characters in each batch."""
    batch: list[int] = []
    for number in sorted(range(len(texts)), key=lambda number: len(texts[number])):
        batch.append(number)
        if len(batch) * len(texts[number]) >= size:
            yield batch
            batch = []
    if batch:
        yield batch


def read(model: torch.nn.Module, texts: list[str]) -> torch.Tensor:
    """Each character's score for each tag."""
    rows = [["[CLS]", *fold(text).lower().replace("“", '"').replace("”", '"'), "[SEP]"] for text in texts]
    codes = [torch.tensor([VOCABULARY.get(token, VOCABULARY["[UNK]"]) for token in row]) for row in rows]
    padded = torch.nn.utils.rnn.pad_sequence(codes, batch_first=True)
    with torch.autocast("cpu", torch.bfloat16):
        return model(padded, attention_mask=padded > 0).logits[:, 1:].float()


def fine_tune(documents: list[AnnotatedText]) -> torch.nn.Module:
    model = AutoModelForTokenClassification.from_pretrained(
        BERT, num_labels=len(TAGS), num_hidden_layers=LAYERS, attention_probs_dropout_prob=0, hidden_dropout_prob=0
    )
    for part in (model.bert.embeddings, *model.bert.encoder.layer[:FROZEN_LAYERS]):
        part.requires_grad_(False)
    plan = list(batches([document.text for document in documents], BATCH_CHARACTERS))
    plan = [batch for _ in range(EPOCHS) for batch in random.sample(plan, len(plan))]
    optimiser = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 30, 1 - step / len(plan)))
    for batch in plan:
        scores = read(model, [documents[number].text for number in batch])
        wanted = torch.full(scores.shape[:2], -100)
        for row, number in enumerate(batch):
            wanted[row, : len(documents[number].text)] = 0
            for span in documents[number].spans:
                wanted[row, span.start : span.end] = TAGS.index(f"I-{span.label}")
                wanted[row, span.start] = TAGS.index(f"B-{span.label}")
        torch.nn.functional.cross_entropy(scores.flatten(0, 1), wanted.flatten()).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    return model.eval().to(torch.bfloat16)


def best_tags(scores: torch.Tensor) -> list[str]:
    """The likeliest tags in which each I follows a B or an I of its own type, by the Viterbi algorithm."""
    barred = torch.tensor([[b[0] == "I" and a[1:] != b[1:] for b in TAGS] for a in TAGS]).numpy() * -1e4
    best, pointers = barred[0] + scores[0].numpy(), []
    for row in scores[1:].numpy():
        paths = best[:, None] + barred
        pointers.append(paths.argmax(axis=0))
        best = paths.max(axis=0) + row
    path = [best.argmax()]
    for pointer in reversed(pointers):
        path.append(pointer[path[-1]])
    return [TAGS[tag] for tag in reversed(path)]


@torch.no_grad()
def label(model: torch.nn.Module, texts: list[str]) -> list[AnnotatedText]:
    documents = [AnnotatedText(text) for text in texts]
    places = [(d, start, min(end, start + LONGEST)) for d in documents for start, end in sentence_bounds(d.text)]
    sentences = [document.text[start:end] for document, start, end in places]
    for batch in batches(sentences, 3 * BATCH_CHARACTERS):
        for number, scores in zip(batch, read(model, [sentences[number] for number in batch]), strict=True):
            document, start, end = places[number]
            for at, tag in enumerate(best_tags(scores[: end - start]), start):
                if tag != "O":
                    document.spans.append(Span(document.spans.pop().start if tag[0] == "I" else at, at + 1, tag[2:]))
    return documents


def main(clones: Path, work: Path, spans: Path) -> None:
    random.seed(0)
    torch.manual_seed(0)
    training, held_out = split_fold(read_labelled(spans / "zh-wiki.jsonl"), 0, 10)
    model = fine_tune(training)
    model.save_pretrained(work / "teacher")
    write_labelled(label(model, [document.text for document in held_out]), work / "teacher/held-out.jsonl")
    for name, texts in plain_chinese(clones).items():
        write_labelled(label(model, texts), work / f"zh-{name}.jsonl")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
