"""Turns a BERT or XLM-R checkpoint into an int8 CTranslate2 model, once for each user, without PyTorch."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chat.runtime import shelf

Weights = dict[str, NDArray[np.float32]]

CHECKPOINT = "model.safetensors"
SETTINGS = (
    "config.json",
    "tokenizer.json",
    "sentencepiece.bpe.model",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
)
FAMILIES = ("bert", "xlm-roberta")
REVISIONS = {  # The ranking weights and thresholds are fitted to these very weights.
    "ibm-granite/granite-embedding-107m-multilingual": "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
}
LAYOUT = 1
"""Raise it when a revision or the contents of a converted folder change, and models are converted again."""


def converted(name: str) -> Path:
    """The folder that holds a hub model or a model folder, ready to run. Downloads it the first time."""
    source = Path(name).expanduser()
    key = f"{source.resolve()}@{(source / CHECKPOINT).stat().st_mtime_ns}" if source.is_dir() else name
    digest = hashlib.sha256(f"{LAYOUT}:{key}".encode()).hexdigest()[:12]
    return shelf.built(
        f"models/{source.name}-{digest}",
        lambda target: _convert(source if source.is_dir() else _download(name), target),
    )


def _download(name: str) -> Path:
    from huggingface_hub import constants, snapshot_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    return Path(snapshot_download(name, revision=REVISIONS.get(name), allow_patterns=[CHECKPOINT, *SETTINGS]))


def _convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    if config.get("model_type") not in FAMILIES or config.get("hidden_act") != "gelu":
        raise ValueError("only BERT and XLM-R models run locally; serve others at ASKAI_EMBEDDING_BASE_URL")
    weights = _read(source / CHECKPOINT)
    spec = _specify(config, weights)
    spec.validate()
    spec.optimize(quantization="int8")
    (target / "source/1_Pooling").mkdir(parents=True)
    spec.save(str(target))
    head = {name.removeprefix("classifier."): w for name, w in weights.items() if "classifier." in name}
    np.savez(target / "head.npz", allow_pickle=False, **head)
    for name in SETTINGS:
        if (source / name).exists():
            shutil.copyfile(source / name, target / "source" / name)


def _read(checkpoint: Path) -> Weights:
    from safetensors import deserialize

    return {
        name.removeprefix("roberta.").removeprefix("bert."): _floats(tensor).reshape(tensor["shape"])
        for name, tensor in deserialize(checkpoint.read_bytes())  # type: ignore[no-untyped-call]
        if "F" in tensor["dtype"]
    }


def _floats(tensor: dict[str, Any]) -> NDArray[np.float32]:
    if tensor["dtype"] == "BF16":  # NumPy has no such type: it is the upper half of a float32.
        halves = np.frombuffer(tensor["data"], "<u2")
        return np.frombuffer(np.left_shift(halves, 16, dtype=np.uint32), np.float32)
    stored = {"F16": "<f2", "F32": "<f4", "F64": "<f8"}[tensor["dtype"]]
    return np.frombuffer(tensor["data"], stored).astype(np.float32, copy=False)


def _specify(config: dict[str, Any], weights: Weights) -> Any:
    from ctranslate2 import specs

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # XLM-R counts positions from after its padding id. Every token is of type 0, so that is a constant.
    first = config["pad_token_id"] + 1 if config["model_type"] == "xlm-roberta" else 0
    positions = weights["embeddings.position_embeddings.weight"][first:]
    encoder.position_encodings.encodings = positions + weights["embeddings.token_type_embeddings.weight"][0]
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        linear(attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(attention.linear[1], f"{at}.attention.output.dense")
        norm(attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.register_vocabulary([str(number) for number in range(config["vocab_size"])])  # It is fed ids.
    return spec
