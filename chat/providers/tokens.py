"""A text, or a pair of texts, as the token ids that a local model reads."""

import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

Tokeniser = Callable[[Sequence[str]], list[int]]

START, END, UNKNOWN = 0, 2, 3

# The default embedder and the reranker have one vocabulary, and so share one copy.
_vocabularies: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def tokeniser(folder: Path, limit: int) -> Tokeniser:
    """SentencePiece holds XLM-R's vocabulary in a sixth of the memory that the general library needs."""
    pieces = folder / "sentencepiece.bpe.model"
    return _xlm_r(pieces.read_bytes(), limit) if pieces.exists() else _general(folder, limit)


def _xlm_r(model: bytes, limit: int) -> Tokeniser:
    from sentencepiece import SentencePieceProcessor

    vocabulary = _vocabularies.get(hash(model)) or SentencePieceProcessor(model_proto=model)
    _vocabularies[hash(model)] = vocabulary

    def tokenise(texts: Sequence[str]) -> list[int]:
        ids: list[int] = []
        for text in texts:
            # XLM-R's own special tokens push SentencePiece's ids up by one.
            ids += [END if ids else START, *(i + 1 if i else UNKNOWN for i in vocabulary.encode(text)), END]
        return [*ids[:-1][: limit - 1], END]

    return tokenise


def _general(folder: Path, limit: int) -> Tokeniser:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=limit)
    compiled = tokenizer.compile()
    return lambda texts: compiled.encode(texts if len(texts) > 1 else texts[0]).ids
