"""Shards: sets of whole documents, in which all that depends on a document is worked out."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from canon.arrays import Ints, first_by, sum_by_pair
from canon.corpus.encoding import USUAL_GAP, encode
from canon.errors import InputError
from canon.io.columns import other_columns, rename_known, require_column
from canon.io.tables.partitions import Partition
from canon.models.overview import Vocabulary, is_bare_list, word_bags
from canon.names.profiles import hash_texts
from canon.roles.descriptions.mentions import are_descriptions
from canon.sampling.blocks.job import AT, Job

NOTHING_LEFT = "No mention is left: each is blank, holds no word or is too rare."
WORD_BAGS = ("nearby words", "texts")


class Survey(NamedTuple):
    """What the other stages need to know of a shard."""

    documents: int = 0
    has_texts: bool = False
    is_bare: bool = True
    other_columns: tuple[str, ...] = ()


def _shard_of(job: Job, ids: pd.Series, otherwise: Ints) -> Ints:
    code, distinct = ids.str.strip().factorize()
    return np.where(np.asarray(distinct == "")[code], otherwise, hash_texts(distinct.tolist())[code]) % job.shards


def deal_mentions(job: Job, number: int, partition: Partition, first: int) -> None:
    job.check_reach()
    frame = job.read(partition)
    frame = frame.assign(**{AT: first + np.arange(len(frame))})[frame["mention"] != ""]
    at = frame[AT].to_numpy()
    shard = _shard_of(job, frame["doc_id"], at) if "doc_id" in frame else at % job.shards
    job.deal("mentions", number, frame, shard, job.shards)


def deal_documents(job: Job, number: int, source: Partition | pd.DataFrame) -> None:
    frame = source if isinstance(source, pd.DataFrame) else rename_known(source.read(), ("doc_id", "text"))
    frame = frame[[require_column(frame, name) for name in ("doc_id", "text")]]
    job.deal("documents", number, frame, _shard_of(job, frame["doc_id"], np.arange(len(frame))), job.shards)


def survey(job: Job, shard: int) -> Survey:
    """Save a shard's spellings, the place of each mention, and the words of each document."""
    mentions, texts = job.collect("mentions", shard), job.collect("documents", shard)
    if mentions.empty:
        return Survey()
    if len(texts) and "doc_id" not in mentions:
        raise InputError("The mentions need one “doc_id” column to tie them to the documents. Add it.")
    has_texts = len(texts) > 0 and mentions["doc_id"].str.strip().isin(texts["doc_id"].str.strip()).any()
    corpus, at = encode(mentions, job.seeds, texts if has_texts else None), mentions[AT].to_numpy()

    example = mentions.iloc[first_by(corpus.spelling, len(corpus.spellings))]
    example = example.reindex(columns=["mention", "type", "left", "right"], fill_value="").astype("str")
    job.save("spellings", shard, example.assign(uses=np.bincount(corpus.spelling), shard=shard))
    has_offsets = not np.array_equal(corpus.position, np.arange(len(at)) * USUAL_GAP)
    start = corpus.position if has_offsets else at * USUAL_GAP
    job.save("places", shard, pd.DataFrame({"spelling": corpus.spelling, "document": corpus.document, "start": start}))
    for kind, (document, term) in zip(WORD_BAGS, word_bags(corpus, job.mentions), strict=True):
        job.save(kind, shard, pd.DataFrame({"document": document, "term": term}))
    documents = int(corpus.document.max()) + 1 if corpus.texts is None else len(corpus.texts)
    job.save("openings", shard, pd.DataFrame({AT: first_by(corpus.document, documents, at)}))
    return Survey(documents, has_texts, is_bare_list(corpus), tuple(other_columns(mentions.drop(columns=AT))))


def read_names(job: Job) -> Vocabulary:
    """Read each distinct spelling once, and tell the shards the names of theirs."""
    if (lines := job.collect("spellings")).empty:
        raise InputError(NOTHING_LEFT)
    corpus = encode(lines, job.seeds)
    uses = np.bincount(corpus.spelling, lines["uses"]).astype(np.int64)
    is_usable = ~corpus.wordless & (uses >= job.settings.min_count) & ~are_descriptions(corpus.spellings)
    if not is_usable.any():
        raise InputError(NOTHING_LEFT)
    vocabulary = Vocabulary.of(corpus, uses)
    names = pd.DataFrame({"name": vocabulary.name[corpus.spelling], "usable": is_usable[corpus.spelling]})
    job.deal("names", 0, names, lines["shard"].to_numpy(), job.shards)
    return vocabulary


def find_hosts(job: Job, vocabulary: Vocabulary, evidence: tuple[str, ...], shard: int) -> None:
    """Give each mention a host: the name whose block it goes to. A mention that gets no row has none."""
    mentions, places = job.collect("mentions", shard), job.load("places", shard)
    names = job.collect("names", shard).iloc[places["spelling"]]
    at, name, document = mentions[AT].to_numpy(), names["name"].to_numpy(), places["document"].to_numpy()
    is_decided = np.isin(at, job.decided)
    is_kept = names["usable"].to_numpy() | is_decided
    host = vocabulary.hosts(document, name)
    job.save("hosts", shard, pd.DataFrame({"host": np.where(is_kept, host, -1), "kind": vocabulary.names.kind[name]}))

    job.save("decided", shard, pd.DataFrame({AT: at[is_decided], "host": host[is_decided]}))
    is_load = is_kept & ~job.is_junk(mentions)
    job.save("loads", shard, pd.Series(host[is_load], name="host").value_counts().reset_index())
    owner, term, _ = sum_by_pair(document[is_load], name[is_load])
    job.save("named", shard, pd.DataFrame({"document": owner, "term": term}))
    if evidence:
        cells = mentions[list(evidence)].set_axis(range(len(evidence)), axis=1).assign(host=host)[is_load]
        cells = cells.melt("host").astype({"value": "str"})
        cells = cells[(text := cells["value"].str.lower().str.replace(r"[\s\p{P}]", "", regex=True)) != ""]
        value = hash_texts(text[text != ""].tolist()) + cells["variable"].to_numpy(np.int64)
        job.deal("values", shard, cells[["host"]].assign(value=value), value % job.shards, job.shards)
