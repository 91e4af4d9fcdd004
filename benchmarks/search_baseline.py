# /// script
# dependencies = ["bm25s", "pystemmer", "sentence-transformers"]
# ///
"""The usual stack, on one thread: BM25 and sentence-transformers, fused by rank, with the top ten reranked.

`benchmarks.search_quality --baseline` runs this in an environment of its own, with the passages and questions
as JSON on standard input. It prints the mean milliseconds of a search, and passages embedded a second.
"""

import json
import re
import sys
import time

import bm25s
import numpy as np
import Stemmer
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"

stemmer = Stemmer.Stemmer("english")


def words(text: str) -> list[str]:
    return stemmer.stemWords(re.findall("[a-z0-9]+", text.lower())) + re.findall("(?=([一-鿿]{2}))", text)


def embedding_rate(name: str, passages: list[str]) -> float:
    model = SentenceTransformer(name, device="cpu").float()
    model.encode(passages[:2])
    started = time.process_time()
    model.encode(passages)
    return len(passages) / (time.process_time() - started)


def search_milliseconds(passages: list[str], questions: list[str]) -> float:
    embedder, reranker = SentenceTransformer(EMBEDDER, device="cpu"), CrossEncoder(RERANKER, device="cpu")
    vectors, keywords = embedder.encode(passages, normalize_embeddings=True), bm25s.BM25()
    keywords.index([words(passage) for passage in passages], show_progress=False)
    started = time.perf_counter()
    for question in questions:
        rankings = keywords.get_scores(words(question) or ["?"]), vectors @ embedder.encode(question)
        fused = sum(1 / (60 + np.argsort(np.argsort(-scores))) for scores in rankings)
        reranker.predict([(question, passages[at]) for at in np.argsort(-fused)[:10]])
    return 1000 * (time.perf_counter() - started) / len(questions)


if __name__ == "__main__":
    torch.set_num_threads(1)
    given = json.load(sys.stdin)
    rates = {name: round(embedding_rate(name, given["timed"]), 1) for name in (given["model"], EMBEDDER)}
    print(
        json.dumps({"ms": round(search_milliseconds(given["passages"], given["questions"])), "rates": rates})
    )
