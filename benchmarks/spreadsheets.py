"""Score spreadsheets with and without their other columns, and time a run against Splink's.

    python benchmarks/spreadsheets.py SHARED [--parts real invented hard time] [--rows 1000000]

SHARED holds score.py, peers.py and data/, with a folder for each set. Runs are `canon run` with default settings, on a
copy of the sheet without its answers. The part `large` runs once on an invented sheet of `--rows` rows, and
`hard` on those of hard_sheets.py.
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import pandas as pd
from hard_sheets import SHEETS
from invented_sheets import GIFT_COLUMNS, HOME_COLUMNS, gifts
from quality import CANON

SETS = ("historical", "chicago", "febrl", "patents", "authors")
INVENTED_ROWS = 5000
INVENTED_COLUMNS = {
    "all columns": [*HOME_COLUMNS, "born", "email", *GIFT_COLUMNS],
    "home only": HOME_COLUMNS,
    "state only": ["state"],
    "gift only": GIFT_COLUMNS,
}
HARD_ROWS = 40, 300, 2000
LARGE_COLUMNS = ["street", "zip", "phone", "born", "email"]
SHOWN = ("b3_f1", "calibration_error", "wrong_when_sure")


def measure(command: Sequence[object]) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of processor time, and the peak memory in GB."""
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(map(str, command))}")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def run_command(sheet: pd.DataFrame, folder: Path, *options: str) -> list[object]:
    sheet.drop(columns="gold_entity").to_csv(folder / "sheet.csv", index=False)
    return [*CANON, "run", folder / "sheet.csv", "--out", folder / "run", "--overwrite", *options]


def scores(sheet: pd.DataFrame, folder: Path) -> dict[str, float]:
    """Of the run in `folder`, by the independent scorer."""
    score = importlib.import_module("score")
    sheet[["mention", "gold_entity"]].to_csv(folder / "mentions.csv", index=False)
    found: dict[str, float] = score.score_groups(folder, folder / "run")
    return found


def compare_with_names(label: str, sheet: pd.DataFrame, folder: Path) -> None:
    measure(run_command(sheet, folder, "--no-evidence"))
    alone = scores(sheet, folder)["b3_f1"]
    measure(run_command(sheet, folder))
    found = scores(sheet, folder)
    print(f"| {label} | {alone:.3f} | {' | '.join(f'{found[name]:.3f}' for name in SHOWN)} |", flush=True)


def time_against_splink(shared: Path, sheet: pd.DataFrame, folder: Path) -> None:
    ours = run_command(sheet, folder)
    peer = [sys.executable, shared / "peers.py", "records", folder / "sheet.csv", folder / "peer"]
    measure(ours)  # compiles the kernels
    runs = [(measure(ours), measure(peer)) for _ in range(3)]
    for place, label in enumerate(["clock", "processor"]):
        own, other = (median(run[side][place] for run in runs) for side in (0, 1))
        print(f"historical, {label} time: {own:.1f} s against Splink's {other:.1f} s, a ratio of {own / other:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--parts", nargs="+", choices=["real", "invented", "hard", "time", "large"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    args = parser.parse_args()
    parts = args.parts or ["real", "invented", "time"]
    sys.path.append(str(args.shared))

    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(args.shared / "data" / name / "mentions.csv", dtype=str, keep_default_na=False)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if {"real", "invented", "hard"} & set(parts):
            print("| Sheet | Names alone | With columns | Calibration error | Wrong at 0.99 |\n|---|---|---|---|---|")
        for name in SETS if "real" in parts else ():
            compare_with_names(name, read(name), folder)
        for label, columns in INVENTED_COLUMNS.items() if "invented" in parts else ():
            sheet = gifts(INVENTED_ROWS, seed=7)[["mention", *columns, "gold_entity"]]
            compare_with_names(f"Invented gifts, {label}", sheet, folder)
        for label, make in SHEETS.items() if "hard" in parts else ():
            for rows in HARD_ROWS:
                compare_with_names(f"Invented {label}, {rows} rows", make(rows, 0), folder)
        if "time" in parts:
            time_against_splink(args.shared, read("historical"), folder)
        if "large" in parts:
            sheet = gifts(args.rows)[["mention", *LARGE_COLUMNS, "gold_entity"]]
            clock, processor, memory = measure(run_command(sheet, folder))
            print(f"{args.rows:,} rows: {clock:.0f} s, {processor:.0f} s of processor time, {memory:.1f} GB")
            print(f"B-cubed F1 {scores(sheet, folder)['b3_f1']:.3f}")


if __name__ == "__main__":
    main()
