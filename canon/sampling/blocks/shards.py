"""Shards: sets of whole documents, in which all that depends on a document is worked out."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from canon.arrays import Flags, Ints, first_by
from canon.corpus.encoding import Corpus, encode
from canon.errors import InputError
from canon.io.columns import rename_known, require_column
from canon.io.headers import MENTION_COLUMNS
from canon.io.mention_tables import as_mentions
from canon.io.partitions import Partition
from canon.models.constraints import Bundles, bundle_constraints
from canon.models.document.background import read_background, reads_nearby_words
from canon.models.document.groups import is_bare_list
from canon.sampling.blocks.job import Job

BAGS = ("names", "nearby", "texts")


class Survey(NamedTuple):
    """What the other shards need to know of one."""

    documents: int = 0
    has_texts: bool = False
    bare: bool = True
    wants_nearby_words: bool = False


def _hashes(texts: pd.Series | list[str]) -> Ints:
    return (pd.util.hash_array(np.asarray(texts, object)) >> np.uint64(1)).astype(np.int64)


def _shard_of(job: Job, ids: pd.Series, otherwise: Ints) -> Ints:
    code, distinct = ids.str.strip().factorize()
    return np.where(np.asarray(distinct == "")[code], otherwise, _hashes(distinct)[code]) % job.shards


def deal_mentions(job: Job, number: int, partition: Partition) -> None:
    job.check_reach()
    frame = as_mentions(partition.read())
    require_column(frame, "mention")
    frame = frame[frame.columns.intersection(list(MENTION_COLUMNS))].assign(
        at=number * job.size + np.arange(len(frame))
    )
    frame = frame[frame["mention"] != ""]
    at = frame["at"].to_numpy()
    job.deal(
        "mentions",
        number,
        frame,
        _shard_of(job, frame["doc_id"], at) if "doc_id" in frame else at % job.shards,
        job.shards,
    )


def deal_documents(job: Job, number: int, source: Partition | pd.DataFrame) -> None:
    frame = source if isinstance(source, pd.DataFrame) else rename_known(source.read(), ("doc_id", "text"))
    frame = frame[[require_column(frame, name) for name in ("doc_id", "text")]]
    job.deal("documents", number, frame, _shard_of(job, frame["doc_id"], np.arange(len(frame))), job.shards)


def _corpus(job: Job, shard: int) -> Corpus | None:
    mentions, texts = job.collect("mentions", shard), job.collect("documents", shard)
    if mentions.empty:
        return None
    if len(texts) and "doc_id" not in mentions:
        raise InputError("The mentions need one “doc_id” column to tie them to the documents. Add it.")
    tied = len(texts) > 0 and mentions["doc_id"].isin(texts["doc_id"]).any()
    return encode(mentions, job.seeds, texts if tied else None)


def survey(job: Job, mentions: int, shard: int) -> Survey:
    """Save the spellings of one shard of a corpus with this many mentions."""
    if (corpus := _corpus(job, shard)) is None:
        return Survey()
    types = np.array(corpus.types, object)[corpus.spelling_type]
    spellings = {"mention": corpus.spellings, "type": types, "count": np.bincount(corpus.spelling), "shard": shard}
    job.save("spellings", shard, pd.DataFrame(spellings))
    documents = int(corpus.document.max()) + 1 if corpus.texts is None else len(corpus.texts)
    at = job.collect("mentions", shard)["at"].to_numpy()
    job.save("openings", shard, pd.DataFrame({"at": first_by(corpus.document, documents, at)}))
    bare = is_bare_list(corpus)
    return Survey(documents, corpus.texts is not None, bare, not bare and reads_nearby_words(corpus, mentions))


def read_text(job: Job, names: Corpus, nearby: bool, shard: int) -> list[int]:
    """Save what the shard's running text shows about the names of the whole corpus.

    Returns:
        The sizes of its bags of nearby words and of whole texts.
    """
    if (own := _corpus(job, shard)) is None:
        return [0, 0]
    corpus = replace(names, document=own.document, left=own.left, right=own.right)
    backgrounds = read_background(corpus, nearby), read_background(replace(corpus, texts=own.texts), False)
    sizes = []
    for kind, background in zip(BAGS[1:], backgrounds, strict=True):
        document, term = background.bags[0] if background.bags else np.empty((2, 0), np.int32)
        used, term = np.unique(term, return_inverse=True)
        terms = _hashes([background.words[word] for word in used.tolist()])[term]
        job.save(kind, shard, pd.DataFrame({"document": document, "term": terms}))
        sizes.append(len(term))
    job.save("common", shard, pd.DataFrame({"word": np.flatnonzero(backgrounds[0].common | backgrounds[1].common)}))
    witnesses = pd.DataFrame(backgrounds[1].witnesses, columns=["document", "first", "last"], dtype=np.int32)
    job.save("witnesses", shard, witnesses.assign(shard=shard))
    return sizes


def as_part(corpus: Corpus, bare: bool) -> Corpus:
    """A part of a corpus, without its running text, that looks like a bare list only if the whole is one."""
    return replace(corpus, texts=None if bare else pa.array([], pa.large_string()))


def unconstrained(mentions: pd.DataFrame, excluded: Flags | None = None) -> Bundles:
    bundles = bundle_constraints((), mentions["mention"].array, ())
    return bundles if excluded is None else replace(bundles, excluded=excluded)
