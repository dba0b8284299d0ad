"""Fit the weights of descriptions and affiliations, and report their accuracy on documents that they did not see.

    python scripts/fit_roles.py DATA_FOLDER [--dry-run]

DATA_FOLDER holds gum/ (documents.jsonl, mentions.csv, descriptions.csv) and spans/en-docred.jsonl. The examples in
scripts/role_examples add organisations, news and Chinese. canon/roles/data/NOTICE.md credits the sources.
"""

import argparse
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from role_labels import Labelled, read_docred, read_examples, read_gum
from scipy import optimize, sparse

from canon.arrays import Flags, Floats, Ints
from canon.roles.affiliations.features import find_statements
from canon.roles.descriptions.features import find_candidates
from canon.roles.descriptions.phrases import Right, find_phrases
from canon.roles.descriptions.resolve import resolve
from canon.roles.lexicon import DATA
from canon.roles.linear import Feature, Weights

EXAMPLES = Path(__file__).with_name("role_examples")
KEPT_APART = Path(__file__).parent.parent / "benchmarks" / "chinese_news.txt"
VARIANCE = {"descriptions": 1.0, "affiliations": 0.15}
"""Of the Gaussian prior on each weight."""
FOLDS = 5


class Choices(NamedTuple):
    """Each case chooses among its options and "none", whose score is 0. If no option is right, "none" is."""

    features: Mapping[str, Feature]  # by option
    case: Ints  # (options,)
    right: Flags  # (options,)
    document: Ints  # (cases,)
    taught: Flags  # (cases,) whether the labels say anything of it

    def matrix(self) -> sparse.csr_array:
        size = len(self.case)
        blocks = [
            sparse.csr_array((np.broadcast_to(value, size).astype(float), (np.arange(size), code)), (size, width))
            for code, width, value in self.features.values()
        ]
        return sparse.hstack(blocks, format="csr")

    def named(self, vector: Floats) -> Weights:
        bounds = np.cumsum([feature.size for feature in self.features.values()])
        return dict(zip(self.features, np.split(vector, bounds[:-1]), strict=True))


def fit(choices: Choices, cases: Flags, variance: float) -> Floats:
    """The weights with the highest posterior, given the chosen cases."""
    used = (cases & choices.taught)[choices.case]
    matrix, case, right = choices.matrix()[used], choices.case[used], choices.right[used]

    def loss(vector: Floats) -> tuple[float, Floats]:
        odds = np.exp(np.clip(matrix @ vector, -40, 40))
        everything, wanted = 1 + np.bincount(case, odds), np.bincount(case, odds * right)
        wanted[wanted == 0] = 1
        gradient = matrix.T @ (odds / everything[case] - right * odds / wanted[case])
        return np.log(everything / wanted).sum() + vector @ vector / (2 * variance), gradient + vector / variance

    return optimize.minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B", tol=1e-6).x


def held_out(choices: Choices, fold: Ints, variance: float) -> Floats:
    """Each option's probability under weights fitted without its document's fold."""
    odds, own, matrix = np.zeros(len(choices.case)), fold[choices.document], choices.matrix()
    for number in np.unique(fold):
        unseen = (own == number)[choices.case]
        odds[unseen] = np.exp(matrix[unseen] @ fit(choices, own != number, variance))
    return odds / (1 + np.bincount(choices.case, odds))[choices.case]


def report(title: str, right: int, given: int, wanted: int) -> None:
    precision, f1 = right / max(given, 1), 2 * right / (given + wanted)
    print(f"{title}: precision {precision:.3f}, recall {right / wanted:.3f}, F1 {f1:.3f} of {wanted}")


def description_choices(labelled: Labelled) -> tuple[Choices, Flags]:
    """Also whether each phrase's head is a labelled one."""
    cast = labelled.cast
    phrases = find_phrases(cast)
    candidates = find_candidates(cast, phrases)
    document = cast.reading.document(phrases.head)
    ends = cast.reading.span(phrases.head, phrases.head)[1]
    gold = np.array([labelled.documents[own].heads.get(end) for own, end in zip(document, ends, strict=True)], object)
    marked = pd.notna(gold)
    # An unlabelled title describes its name all the same. GUM marks no organisations,
    # and only the first head of "a poet and critic".
    source, symbol = labelled.source[document], cast.reading.symbol[phrases.head]
    silent = (
        (phrases.right == Right.TITLE)
        | (symbol == ord("T"))
        | ((source == "gum") & ((symbol == ord("g")) | phrases.conjoined))
    )
    taught = (source != "docred") & (source != "kept apart") & (marked | ~silent)
    features = {name: feature.take(candidates.phrase) for name, feature in candidates.of_phrase.items()}
    right = labelled.entity[cast.member[candidates.name]] == gold[candidates.phrase]
    return Choices(features | candidates.of_pair, candidates.phrase, right, document, taught), marked


def affiliation_choices(labelled: Labelled, descriptions: Weights) -> Choices:
    cast = labelled.cast
    phrases = find_phrases(cast)
    statements = find_statements(cast, resolve(phrases, find_candidates(cast, phrases), descriptions))
    assert statements is not None
    person, body = cast.member[statements.person], cast.member[statements.organisation]
    pairs = zip(cast.document[person], labelled.entity[person], labelled.entity[body], strict=True)
    document = np.zeros(statements.pair.max() + 1, np.int64)
    document[statements.pair] = cast.document[person]
    right = np.array([(one, other) in labelled.documents[own].affiliations for own, one, other in pairs])
    return Choices(statements.features, statements.pair, right, document, labelled.source[document] != "kept apart")


def load(data: Path) -> Labelled:
    examples = [
        document for name in ("english", "chinese") for document in read_examples(EXAMPLES / f"{name}.txt", name)
    ]
    corpora = read_gum(data / "gum") + read_docred(data / "spans" / "en-docred.jsonl")
    return Labelled(corpora + examples + read_examples(KEPT_APART, "kept apart"))


def report_descriptions(labelled: Labelled, choices: Choices, marked: Flags, fold: Ints, title: str) -> None:
    """In GUM only the labelled heads are judged, since it labels no others."""
    given = held_out(choices, fold, VARIANCE["descriptions"]) > 0.5
    source = labelled.source[choices.document]
    judged = (marked | (choices.taught & (source != "gum")) | (source == "kept apart"))[choices.case]
    for name in "gum", "english", "chinese", "kept apart":
        own = given & judged & (source == name)[choices.case]
        wanted = sum(
            sum(map(bool, document.heads.values())) for document in labelled.documents if document.source == name
        )
        report(f"Descriptions, {title}, {name}", (own & choices.right).sum(), own.sum(), wanted)


def report_affiliations(labelled: Labelled, choices: Choices, fold: Ints) -> None:
    given = np.bincount(choices.case, held_out(choices, fold, VARIANCE["affiliations"])) >= 0.5
    right = np.bincount(choices.case, choices.right) > 0
    for name in "docred", "english", "chinese", "kept apart":
        own = given & (labelled.source[choices.document] == name)
        wanted = sum(len(document.affiliations) for document in labelled.documents if document.source == name)
        report(f"Affiliations, {FOLDS} folds, {name}", (own & right).sum(), own.sum(), wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--dry-run", action="store_true", help="Report, and leave the weights as they are.")
    args = parser.parse_args()
    labelled = load(args.data)
    fold = np.arange(len(labelled.documents)) % FOLDS
    genre = pd.factorize(
        np.array([document.genre or str(own) for document, own in zip(labelled.documents, fold, strict=True)])
    )[0]

    choices, marked = description_choices(labelled)
    report_descriptions(labelled, choices, marked, genre, "each genre left out")
    fitted = {"descriptions": choices.named(fit(choices, choices.taught, VARIANCE["descriptions"]))}
    choices = affiliation_choices(labelled, fitted["descriptions"])
    report_affiliations(labelled, choices, fold)
    fitted["affiliations"] = choices.named(fit(choices, choices.taught, VARIANCE["affiliations"]))
    for model, weights in fitted.items() if not args.dry_run else ():
        lines = [f"  {json.dumps(name)}: {(values.round(3) + 0).tolist()}" for name, values in weights.items()]
        (DATA / f"{model}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
