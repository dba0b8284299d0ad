"""Fit the document model's weights:   python scripts/fit_document_model.py DATA [--held-out FOLDER]

DATA holds the labelled sets that `fitting/labelled.py` lists. With --held-out, each text set is also run with weights
that were fitted without it, and its mentions are saved in FOLDER for benchmarks/accuracy.py. It takes about five
minutes on one core.
"""

import argparse
from pathlib import Path

import numpy as np
from fitting.calibrating import fit_calibration, outcomes
from fitting.descent import Recipe, fit_links
from fitting.labelled import FOLDS, WEIGHTS, calibration_corpora, read_examples, read_text_set
from fitting.runs import run_with

from canon.models.document import network
from canon.models.document.network import Weights

TARGET = Path(network.__file__).with_name("weights.npz")


def save_run(weights: Weights, data: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _, snapshot = run_with(weights, *read_text_set(data))
    snapshot.result().mentions[["mention", "entity", "probability"]].to_csv(folder / "mentions.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", type=Path)
    args = parser.parse_args()
    examples = {name: read_examples(args.data, name) for name in WEIGHTS}

    # Calibration must learn from the mistakes of links that have not seen the set, as they will not have seen a user's.
    links = {fold: fit_links([own for name, own in examples.items() if name not in fold], Recipe()) for fold in FOLDS}
    without = {name: links[fold] for fold in FOLDS for name in (*fold, "invented")}
    seen = {
        name: [outcomes(share, *corpus, own) for share, corpus in calibration_corpora(args.data, name)]
        for name, own in without.items()
    }
    weights = Weights(fit_links(list(examples.values()), Recipe()), fit_calibration(seen))
    np.savez_compressed(TARGET, allow_pickle=False, **weights.to_arrays())

    for fold in FOLDS if args.held_out else ():
        held_out = Weights(links[fold], fit_calibration({name: own for name, own in seen.items() if name not in fold}))
        for name in fold:
            save_run(held_out, args.data / name, args.held_out / name)


if __name__ == "__main__":
    main()
