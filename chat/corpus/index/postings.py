"""The keyword index: BM25 weights packed into Postgres rows, so that no process holds or rebuilds it.

A row holds the terms of one hash bucket for one range of passage ids. A search reads a row for each term
and range; a write touches only the ranges of the passages that changed.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import psycopg
from django.db import connection
from numpy.typing import NDArray

POSTING = np.dtype([("term", "<u4"), ("passage", "<u4"), ("weight", "<f2")])
Postings = NDArray[np.void]

LANGUAGES = 2
BUCKETS = 8192
SHARD_SIZE = 8192
K1, B = 0.9, 0.4
# A constant, not the site's average, so that a weight never changes once it is written.
USUAL_BYTES = 700


# The usual compression takes most of a large site's search to undo. Not every Postgres is built with LZ4.
_PREFER_LZ4 = """
SELECT set_config(name, 'lz4', true) FROM pg_settings
WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)
"""


def code(term: str, space: int) -> int:
    """Equal terms in different spaces are kept apart.

    A CRC's starting value only flips bits of the first letter, so "20" in one language shares a code with
    "30" in the other, and a search checks each passage's language. Topics are filed under passages of either
    language, so theirs have a mark that no term has.
    """
    return zlib.crc32(term.encode(), space) if space < LANGUAGES else zlib.crc32(f"#{space} {term}".encode())


def weigh(terms: Iterable[str], size: int, prior: float) -> dict[str, float]:
    """A term that appears once in a passage of the usual `size` in bytes weighs 1."""
    ceiling, damping = prior * (K1 + 1), K1 * (1 - B + B * size / USUAL_BYTES)
    return {term: ceiling * count / (count + damping) for term, count in Counter(terms).items()}


def pack(passage: int, weights: dict[str, float], space: int) -> Postings:
    postings = np.empty(len(weights), POSTING)
    postings["term"] = [code(term, space) for term in weights]
    postings["passage"] = passage
    postings["weight"] = list(weights.values())
    return postings


def replace(removed: Collection[int], added: Sequence[Postings]) -> None:
    """Drop some passages' postings and add others. The caller holds the index's lock."""
    shards: defaultdict[int, list[Postings]] = defaultdict(list, {at // SHARD_SIZE: [] for at in removed})
    for postings in filter(len, added):
        shards[int(postings["passage"][0]) // SHARD_SIZE].append(postings)
    for shard, new in shards.items():
        _rewrite(shard, list(removed), unpack(postings.tobytes() for postings in new))


def _rewrite(shard: int, removed: list[int], new: Postings) -> None:
    connection.ensure_connection()
    # Django's own cursor would send and fetch these megabytes as hexadecimal text.
    with psycopg.Cursor(connection.connection) as cursor:
        cursor.execute(_PREFER_LZ4)
        cursor.execute("SELECT data FROM postings WHERE shard = %s", [shard], binary=True)
        old = unpack(data for (data,) in cursor)
        gone = np.isin(old["passage"], removed)
        touched = np.unique(np.concatenate([old["term"][gone], new["term"]]) % BUCKETS)
        postings = np.concatenate([old[~gone], new])
        buckets = (postings["term"] % BUCKETS).astype(np.int16)
        starts = np.bincount(buckets, minlength=BUCKETS).cumsum()[:-1]
        rows = np.split(postings[np.argsort(buckets, kind="stable")], starts)
        cursor.execute(
            "DELETE FROM postings WHERE shard = %s AND bucket = ANY(%s)", [shard, touched.tolist()]
        )
        with cursor.copy("COPY postings (bucket, shard, data) FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["int2", "int4", "bytea"])
            for bucket in touched.tolist():
                if len(rows[bucket]):
                    copy.write_row((bucket, shard, rows[bucket].tobytes()))


def unpack(rows: Iterable[bytes]) -> Postings:
    return np.frombuffer(b"".join(rows), POSTING)
