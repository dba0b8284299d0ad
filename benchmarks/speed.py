"""Time Canon beside its peers, as whole processes, with peak memory and quality.

    python benchmarks/speed.py SHARED [--parts first runs shapes features pages] [--sizes 10000 100000] [--seeds 2]
                               [--sets politics-2012 nba-2017] [--peers rules splink]

SHARED holds make_corpus.py, peers.py, score.py and data/. The parts:

    first     `canon run` with an empty kernel cache, beside the next run
    runs      `canon run` and the peers, on the real sets and on synthetic sets of each size and seed number
    shapes    `canon run` on awkward variations of the largest synthetic set
    features  every other command and its API call, at each size
    pages     the workbench's clicks in a browser, at each size

Run it on a quiet Linux or macOS machine, with splink and nameparser installed. Only `first` includes compiling.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from quality import CANON, SETS, peer_command, run_command, score

import canon
from canon import io

PARTS = ("first", "runs", "shapes", "features", "pages")
PEERS = ("rules", "splink")
REPEATS = 3
LINKED_NAMES = 1_000
MOST_TAGGED = 100_000
CHINESE = "记者从市政府获悉，这家医院将在山区新建两座大楼，附近的居民对此表示欢迎。"
# A child's peak memory starts at its parent's, so a small process starts each command.
STOPWATCH = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(command: Sequence[str]) -> tuple[float, float]:
    """Wall seconds and peak gigabytes."""
    seconds, peak = map(float, subprocess.check_output([sys.executable, "-c", STOPWATCH, *command]).split())
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e6)


def cell(shared: Path, data: Path, out: Path, command: Sequence[str], repeats: int = 1) -> tuple[float, str]:
    seconds, memory = map(statistics.median, zip(*(measure(command) for _ in range(repeats)), strict=True))
    return seconds, f"{seconds:.1f} s, {memory:.2f} GB, {score(shared, data, out)['b3_f1']:.3f}"


def time_first_run(data: Path, scratch: Path) -> None:
    command = ["env", f"NUMBA_CACHE_DIR={scratch / 'kernels'}", *run_command(data, scratch / "out")]
    first, later = measure(command)[0], statistics.median(measure(command)[0] for _ in range(REPEATS))
    print(f"\nThe first run of {data.name}: {first:.1f} s, or {first / later:.1f} later runs of {later:.1f} s")


def time_runs(shared: Path, sets: list[Path], peers: Sequence[str], scratch: Path) -> None:
    print("\n| Set | Canon |", " | ".join(f"{peer} | Canon against it" for peer in peers), "|")
    print("|---|---|" + "---|---|" * len(peers))
    for data in sets:
        seconds, line = cell(shared, data, scratch / "out", run_command(data, scratch / "out"), REPEATS)
        for peer in peers:
            command = peer_command(shared, peer, data, scratch / peer)
            theirs, shown = cell(shared, data, scratch / peer, command, REPEATS)
            line += f" | {shown} | {seconds / theirs:.2f}"
        print(f"| {data.name} | {line} |", flush=True)


def awkward(mentions: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    person = mentions["gold_entity"].factorize()[0]
    shared_surname = mentions["mention"].str.replace(r"\S+$", "Tarrow", regex=True)
    yield (
        "one surname on a fifth of all people",
        mentions.assign(mention=mentions["mention"].where(person % 5 > 0, shared_surname)),
    )
    yield (
        "one document of 100,000 mentions",
        mentions.assign(doc_id=mentions["doc_id"].where(mentions.index >= 100_000, "long")),
    )
    words = pd.Series(mentions["mention"].str.replace(r"^.* ", "", regex=True).unique())
    given, family = (words.array.take(places) for places in np.divmod(np.arange(len(mentions)), len(words)))
    yield (
        "every mention distinct",
        mentions.assign(mention=given + " " + family, gold_entity=mentions.index.astype(str)),
    )
    yield "no documents at all", mentions[["mention", "type", "gold_entity"]]


def time_shapes(shared: Path, data: Path, scratch: Path) -> None:
    print(f"\n| Shape of {data.name} | Canon |\n|---|---|")
    folder = scratch / "shape"
    io.write_table(io.read_seeds(data / "seeds.csv"), folder / "seeds.csv", overwrite=True)
    for name, mentions in awkward(io.read_mentions(data / "mentions.csv").reset_index(drop=True)):
        io.write_table(mentions, folder / "mentions.csv", overwrite=True)
        print(
            f"| {name} | {cell(shared, folder, scratch / 'out', run_command(folder, scratch / 'out'))[1]} |", flush=True
        )


def features(data: Path, scratch: Path) -> dict[str, tuple[list[str], Callable[[], object]]]:
    """Each feature's command, and the API call that does its work on input that is already in memory."""
    mentions, seeds, run = io.read_mentions(data / "mentions.csv"), io.read_seeds(data / "seeds.csv"), scratch / "run"
    result = canon.infer(mentions, seeds)
    canon.save_result(result, run, overwrite=True)
    added = mentions.tail(len(mentions) // 100).assign(doc_id=lambda frame: "new " + frame["doc_id"])
    names = mentions[["mention"]].head(LINKED_NAMES)
    sentences = mentions["left"] + " " + mentions["mention"] + " " + mentions["right"] + "."
    documents = sentences.groupby(mentions["doc_id"], sort=False).agg(" ".join).reset_index(name="text")
    chinese = pd.DataFrame({"text": [CHINESE] * min(len(mentions) // 10, MOST_TAGGED)})
    files = {"added.csv": added, "names.csv": names, "documents.jsonl": documents, "chinese.jsonl": chinese}
    for name, frame in files.items():
        io.write_table(frame, scratch / name, overwrite=True)

    def command(name: str, *given: str | Path, out: str = "") -> list[str]:
        return [*CANON, name, *map(str, given), *(["--out", str(scratch / out), "--overwrite"] if out else [])]

    frames = {"table": result.table, "mentions": result.mentions, "cells": result.cells}
    return {
        "run": (run_command(data, scratch / "out"), lambda: canon.infer(mentions, seeds)),
        "extract": (
            command("extract", scratch / "documents.jsonl", out="found.csv"),
            lambda: canon.find_mentions(documents),
        ),
        "add a hundredth": (
            command("add", run, scratch / "added.csv", out="grown"),
            lambda: canon.extend(result, added),
        ),
        "evaluate": (
            command("evaluate", run, "--gold", data / "mentions.csv"),
            lambda: canon.evaluate(result, gold=mentions),
        ),
        "link 1,000 names": (
            command("link", run, "--file", scratch / "names.csv", out="linked.csv"),
            lambda: canon.Linker(result).link(names),
        ),
        "export the table to Excel": (
            command("export", run, "--what", "table", out="table.xlsx"),
            lambda: io.export_bytes("table", "xlsx", **frames),
        ),
        "tag a Chinese sentence for every ten mentions": (
            command("tag", scratch / "chinese.jsonl", out="tagged.jsonl"),
            lambda: canon.load_tagger().tag_texts(chinese["text"].tolist()),
        ),
    }


def time_features(sets: list[Path], scratch: Path) -> None:
    lines: dict[str, list[str]] = {}
    for data in sets:
        for name, (command, call) in features(data, scratch).items():
            if data == sets[0]:
                call()
            began = time.perf_counter()
            call()
            api = time.perf_counter() - began
            seconds, memory = measure(command)
            lines.setdefault(name, []).append(f"{api:.2f} s / {seconds:.1f} s, {memory:.2f} GB")
    print("\n| API / command |", " | ".join(data.name for data in sets), "|\n|---|" + "---|" * len(sets))
    for name, cells in lines.items():
        print("|", name, "|", " | ".join(cells), "|", flush=True)
    print(f"\n`canon --help`: {statistics.median(measure([*CANON, '--help'])[0] for _ in range(5)):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", nargs="*", type=int, default=(10_000, 100_000, 1_000_000))
    parser.add_argument("--seeds", type=int, default=2, help="synthetic sets of each size")
    # Splink cannot be trained on the one name of john-smith, which is the last set.
    parser.add_argument("--sets", nargs="*", default=SETS[:-1], help="real sets")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    arguments = parser.parse_args()
    shared: Path = arguments.shared
    real = [shared / "data" / name for name in arguments.sets]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        synthetic = {}
        for size in arguments.sizes:
            for seed in range(11, 11 + arguments.seeds):
                synthetic[size, seed] = data = scratch / f"{size:,} ({seed})"
                subprocess.run([sys.executable, shared / "make_corpus.py", str(size), data, str(seed)], check=True)
        one_of_each = [synthetic[size, 11] for size in arguments.sizes]
        news = shared / "data" / SETS[0]
        measure(run_command(news, scratch / "out"))
        if "first" in arguments.parts:
            time_first_run(news, scratch)
        if "runs" in arguments.parts:
            time_runs(shared, [*real, *synthetic.values()], arguments.peers, scratch)
        if "shapes" in arguments.parts:
            time_shapes(shared, one_of_each[-1], scratch)
        if "features" in arguments.parts:
            time_features(one_of_each, scratch)
        if "pages" in arguments.parts:
            for data in news, *one_of_each:
                print(f"\nPages on {data.name}", flush=True)
                subprocess.run([sys.executable, Path(__file__).with_name("pages.py"), data], check=True)


if __name__ == "__main__":
    main()
