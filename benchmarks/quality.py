"""Score both models and the peers on the real sets, with an independent scorer.

    python benchmarks/quality.py SHARED [--sets gum john-smith] [--seeds 3]

SHARED holds score.py, peers.py and data/, with a folder for each set. Every run is `canon run` with default settings.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

SETS = ("politics-2012", "nba-2017", "pdnc-austen", "gum", "john-smith")
PEERS = ("fingerprint", "rules", "splink")
MODELS = ("paper", "document")
CANON = (sys.executable, "-c", "from canon.cli import main; main()")
DETAILS = (
    "main_row_similarity",
    "row_res",
    "row_ref",
    "column_res",
    "team_accuracy",
    "calibration_error",
    "errors_in_least_sure_tenth",
)
Scores = dict[str, float]


def run_command(data: Path, out: Path, *options: str) -> list[str]:
    documents = ["--documents", str(path)] if (path := data / "documents.jsonl").exists() else []
    files = [str(data / "mentions.csv"), "--seeds", str(data / "seeds.csv"), *documents]
    return [*CANON, "run", *files, "--out", str(out), "--overwrite", *options]


def peer_command(shared: Path, peer: str, data: Path, out: Path) -> list[str]:
    return [sys.executable, str(shared / "peers.py"), peer, str(data / "mentions.csv"), str(out)]


def score(shared: Path, data: Path, out: Path) -> Scores:
    command = [sys.executable, str(shared / "score.py"), "entities", str(data), str(out)]
    scores: Scores = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return scores


def span(runs: list[Scores], name: str) -> str:
    """The lowest and highest figure, or a dash for a peer that failed."""
    if not (figures := [f"{run[name]:.3f}" for run in runs if name in run]):
        return "–"
    return min(figures) if min(figures) == max(figures) else f"{min(figures)}–{max(figures)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--systems", nargs="+", choices=(*PEERS, *MODELS), default=(*PEERS, *MODELS))
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    shared: Path = arguments.shared
    found: dict[str, dict[str, list[Scores]]] = {}
    for name in arguments.sets:
        data, found[name] = shared / "data" / name, {}
        for system in arguments.systems:
            found[name][system] = []
            for seed in range(1 if system in PEERS else arguments.seeds):
                with tempfile.TemporaryDirectory() as folder:
                    out = Path(folder)
                    ours = run_command(data, out, "--model", system, "--seed", str(seed))
                    command = peer_command(shared, system, data, out) if system in PEERS else ours
                    if subprocess.run(command, capture_output=True, check=system not in PEERS).returncode == 0:
                        found[name][system].append(score(shared, data, out))
        print("|", name, "|", " | ".join(span(runs, "b3_f1") for runs in found[name].values()), "|", flush=True)
    for model in (model for model in MODELS if model in arguments.systems):
        print(f"\n| {model} |", " | ".join(DETAILS), "|")
        for name, systems in found.items():
            print("|", name, "|", " | ".join(span(systems[model], detail) for detail in DETAILS), "|")


if __name__ == "__main__":
    main()
