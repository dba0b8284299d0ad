"""The processor time of the pass that finds descriptions and affiliations, and of the Explore pages' queries.

python benchmarks/roles.py FOLDER [COPIES]

FOLDER holds mentions.csv, documents.jsonl and seeds.csv. With COPIES, the corpus is repeated so many times.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd

import canon
from canon.roles.findings import ReadDocuments, kinds_of


def timed(label: str, step: Callable[[], object]) -> None:
    began = time.process_time()
    step()
    print(f"{label}: {time.process_time() - began:.3f} s", flush=True)


def repeated(frame: pd.DataFrame, copies: int) -> pd.DataFrame:
    return pd.concat([frame.assign(doc_id=frame["doc_id"] + f"-{n}") for n in range(copies)], ignore_index=True)


def main(folder: Path, copies: int) -> None:
    mentions = repeated(canon.io.read_mentions(folder / "mentions.csv"), copies)
    documents = repeated(canon.io.read_documents(folder / "documents.jsonl"), copies)
    result = canon.infer(mentions, canon.io.read_seeds(folder / "seeds.csv"), documents=documents)
    print(f"{len(mentions):,} mentions; the process so far: {time.process_time():.1f} s")
    state = result.state
    kind = kinds_of(pd.Index(state.kinds).to_numpy(str)[state.kind], state.group)
    sex = pd.Series(0.0, mentions.index).to_numpy()  # A run has parsed the names already.
    timed("The pass", lambda: ReadDocuments.read(mentions, documents, kind, sex).find(state.row))

    explorer = canon.Explorer(result)
    first, second = explorer.table["entity"].head(2)
    doc_id, text = documents[["doc_id", "text"]].iloc[-1]
    for visit in "first", "again":
        timed(f"Profile, {visit}", lambda: explorer.profile(first))
        timed(f"Reader, {visit}", lambda: explorer.marks(doc_id, text))
        timed(f"Network, {visit}", lambda: explorer.network(most=60))
        timed(f"A link's passages, {visit}", lambda: explorer.meetings(first, second))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1)
