"""Fit the document model's weights:   python scripts/fit_document_model.py DATA [--held-out FOLDER]

DATA holds the labelled sets that `fitting/labelled.py` lists. With --held-out, weights fitted without each text set
are saved in FOLDER as SET.npz, for benchmarks/quality.py. It takes about five minutes on one core.
"""

import argparse
from pathlib import Path

import numpy as np
from fitting.calibrating import Outcomes, fit_calibration, outcomes
from fitting.descent import Recipe, fit_links
from fitting.labelled import FOLDS, WEIGHTS, calibration_corpora, read_examples

from canon.models.document import network
from canon.models.document.network import Weights

TARGET = Path(network.__file__).with_name("weights.npz")


def save(path: Path, weights: Weights) -> None:
    np.savez_compressed(path, allow_pickle=False, **weights.to_arrays())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", type=Path)
    args = parser.parse_args()
    examples = {name: read_examples(args.data, name) for name in WEIGHTS}

    # Calibration must learn from the mistakes of links that have not seen the set, as they will not have seen a user's.
    links = {fold: fit_links([own for name, own in examples.items() if name not in fold], Recipe()) for fold in FOLDS}
    seen: dict[str, list[Outcomes]] = {
        name: [outcomes(share, *corpus, links[fold]) for share, corpus in calibration_corpora(args.data, name)]
        for fold in FOLDS
        for name in (*fold, "invented")
    }
    save(TARGET, Weights(fit_links(list(examples.values()), Recipe()), fit_calibration(seen)))
    if args.held_out:
        args.held_out.mkdir(parents=True, exist_ok=True)
        for fold in FOLDS:
            calibration = fit_calibration({name: own for name, own in seen.items() if name not in fold})
            for name in fold:
                save(args.held_out / f"{name}.npz", Weights(links[fold], calibration))


if __name__ == "__main__":
    main()
