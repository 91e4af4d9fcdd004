"""A transformer encoder on this machine's CPU."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chat.providers.conversion import converted
from chat.providers.tokens import tokeniser

Floats = NDArray[np.float32]

MAX_TOKENS = 512


class Encoder:
    """Texts go through one at a time: that wastes no padding, and no result depends on its batch."""

    def __init__(self, name: str, *, lanes: int = 1) -> None:
        """`lanes` is how many threads can use it at once."""
        import ctranslate2

        folder = converted(name)

        def setting(file: str, key: str, default: Any) -> Any:
            path = folder / "source" / file
            return json.loads(path.read_bytes()).get(key, default) if path.exists() else default

        trained_on = setting("sentence_bert_config.json", "max_seq_length", MAX_TOKENS)
        self._tokenise = tokeniser(folder / "source", min(trained_on, MAX_TOKENS))
        self._pools_first = setting("1_Pooling/config.json", "pooling_mode_cls_token", False)
        with np.load(folder / "head.npz") as head:
            self._head = dict(head)
        self._model = ctranslate2.Encoder(str(folder), inter_threads=lanes, intra_threads=1)

    def _states(self, *texts: str) -> Floats:
        output = self._model.forward_batch([self._tokenise(texts)])
        states: Floats = np.array(output.last_hidden_state)[0]
        return states

    def embed(self, text: str) -> Floats:
        states = self._states(text)
        vector: Floats = states[0] if self._pools_first else states.mean(axis=0)
        return vector

    def score(self, question: str, text: str) -> float:
        """A cross-encoder's logit for `text` answering `question`."""
        head = self._head
        pooled = np.tanh(head["dense.weight"] @ self._states(question, text)[0] + head["dense.bias"])
        return float((head["out_proj.weight"] @ pooled + head["out_proj.bias"])[0])
