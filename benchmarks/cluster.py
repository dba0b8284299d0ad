"""Time a run in blocks on a cluster of local workers with a memory limit, and compare it with a run in memory.

    python benchmarks/cluster.py DATA [--workers 2] [--memory 2GB] [--block-size N] [--compare SEEDS]

DATA is a folder with mentions.parquet or mentions.csv, and perhaps seeds.csv and documents.jsonl. The mentions need a
`gold_entity` column. If there is a `type` column, people alone are scored.
"""

import argparse
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any

import pandas as pd
import psutil

import canon
from canon import io
from canon.sampling import cluster

GB = 1e9


def b_cubed_f1(parts: Iterable[pd.DataFrame]) -> float:
    """From the counts of each pair of gold and found ids, so that one part is held at a time."""
    counts = []
    for part in parts:
        scored = (part["gold_entity"] != "") & (part.get("type", "PER") == "PER")
        counts.append(part[scored].groupby(["gold_entity", "entity"]).size())
    shared = pd.concat(counts).groupby(level=[0, 1]).sum()
    recall, precision = ((shared**2 / shared.groupby(level=side).transform("sum")).sum() for side in (0, 1))
    return float(2 * precision * recall / (precision + recall) / shared.sum())


def seeds_in(folder: Path) -> pd.DataFrame | None:
    return io.read_seeds(folder / "seeds.csv") if (folder / "seeds.csv").exists() else None


def mention_parts(out: Path) -> Iterator[pd.DataFrame]:
    return map(pd.read_parquet, sorted(out.glob("parts/mentions/*.parquet")))


class Meter:
    """The peak memory and the processor time of this process and its workers."""

    def __init__(self) -> None:
        self.own, self.worker, self.seconds = 0, 0, dict[int, float]()

    def read(self) -> None:
        this = psutil.Process()
        self.own = max(self.own, this.memory_info().rss)
        for process in this, *this.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                self.seconds[process.pid] = sum(process.cpu_times()[:2])
                self.worker = max(self.worker, process.memory_info().rss * (process != this))

    @contextmanager
    def running(self) -> Iterator[None]:
        stop = Event()

        def watch() -> None:
            while not stop.wait(0.1):
                self.read()

        (watcher := Thread(target=watch)).start()
        try:
            yield
        finally:
            stop.set()
            watcher.join()


def measure(options: argparse.Namespace, source: Path, out: Path, documents: Path | None) -> None:
    meter, stages, seeds = Meter(), dict[str, float](), seeds_in(options.data)
    began = last = time.perf_counter()
    before = time.process_time()

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal last
        stages[stage], last = stages.get(stage, 0) + time.perf_counter() - last, time.perf_counter()

    with meter.running(), cluster.start(options.workers, options.memory) as executor:
        workers = set(executor.client.nthreads())
        info = canon.infer_in_blocks(
            source, out, seeds, documents=documents, block_size=options.block_size, executor=executor, progress=progress
        )
        lost = len(workers - set(executor.client.nthreads()))
    seconds = time.perf_counter() - began
    print(
        f"{info['rows']['mentions']:,} mentions in {len(info['blocks'])} blocks (the largest {max(info['blocks']):,}): "
        f"B-cubed F1 {b_cubed_f1(mention_parts(out)):.4f}, {seconds:.0f} s, "
        f"{sum(meter.seconds.values()) - before:.0f} s of CPU\n"
        f"  peak memory: worker {meter.worker / GB:.2f} GB, client and scheduler {meter.own / GB:.2f} GB; "
        f"workers lost: {lost}\n  " + ", ".join(f"{stage.lower()} {taken:.0f} s" for stage, taken in stages.items()),
        flush=True,
    )


def compare(options: argparse.Namespace, source: Path, out: Path, documents: Path | None) -> None:
    """No cluster is started, as the result does not depend on where tasks run."""
    mentions, seeds = io.read_mentions(source), seeds_in(options.data)
    texts, scores = io.read_documents(documents) if documents else None, []
    for seed in range(options.compare):
        given: dict[str, Any] = {"documents": texts, "settings": canon.Settings(seed=seed)}
        info = canon.infer_in_blocks(source, out, seeds, block_size=options.block_size, overwrite=True, **given)
        scores.append([b_cubed_f1([canon.infer(mentions, seeds, **given).mentions]), b_cubed_f1(mention_parts(out))])
    print(
        pd.DataFrame(scores, columns=["in memory", f"in {len(info['blocks'])} blocks"])
        .agg(["mean", "min", "max"])
        .round(4)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--memory", default="2GB", help="The limit for each worker.")
    parser.add_argument("--block-size", type=int)
    parser.add_argument("--compare", type=int, help="Instead, score this many seeds in memory and in blocks.")
    options = parser.parse_args()
    source, texts = options.data / "mentions.parquet", options.data / "documents.jsonl"
    documents = texts if texts.exists() else None
    with tempfile.TemporaryDirectory() as scratch:
        if not source.exists():
            source = Path(scratch) / source.name
            io.write_table(io.read_mentions(options.data / "mentions.csv"), source)
        (compare if options.compare else measure)(options, source, Path(scratch) / "out", documents)


if __name__ == "__main__":
    main()
