"""numpy_llama.py FOLDER TOKENS SCORES: a Llama in f64, scored at every place."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
folder, tokens = Path(sys.argv[1]), np.load(sys.argv[2])
config = json.loads((folder / "config.json").read_text())
weights: dict[str, Array] = {}
for file in folder.glob("*.safetensors"):
    data = file.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, info in json.loads(data[8:start]).items():
        if name != "__metadata__":
            first, end = info["data_offsets"]
            dtype = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}[info["dtype"]]
            flat = np.frombuffer(data[start + first : start + end], dtype)
            if info["dtype"] == "BF16":
                flat = (flat.astype("<u4") << 16).view("<f4")
            weights[name.removesuffix(".weight")] = flat.reshape(info["shape"])


def norm(x: Array, name: str) -> Any:
    squares = (x * x).mean(-1, keepdims=True)
    return x / np.sqrt(squares + config["rms_norm_eps"]) * weights[name]


def heads(x: Array, name: str, count: str) -> Any:
    split = (x @ weights[name].T).reshape(len(x), config[count], -1).swapaxes(0, 1)
    return split.repeat(config["num_attention_heads"] // config[count], 0)


def turn(x: Array) -> Any:
    half = x.shape[-1] // 2
    speeds = float(config["rope_theta"]) ** (-np.arange(half) / half)
    points = x[..., :half] + 1j * x[..., half:]
    points = points * np.exp(1j * np.outer(np.arange(len(tokens)), speeds))
    return np.concatenate([points.real, points.imag], -1)


x = weights["model.embed_tokens"][tokens].astype(float)
for i in range(config["num_hidden_layers"]):
    at = f"model.layers.{i}."
    y = norm(x, at + "input_layernorm")
    q = turn(heads(y, at + "self_attn.q_proj", "num_attention_heads"))
    k = turn(heads(y, at + "self_attn.k_proj", "num_key_value_heads"))
    v = heads(y, at + "self_attn.v_proj", "num_key_value_heads")
    fits = q @ k.swapaxes(1, 2) / np.sqrt(q.shape[-1])
    fits[:, ~np.tri(len(x), dtype=bool)] = -np.inf
    chances = np.exp(fits - fits.max(-1, keepdims=True))
    means = (chances / chances.sum(-1, keepdims=True)) @ v
    x = x + np.concatenate(means, -1) @ weights[at + "self_attn.o_proj"].T
    y = norm(x, at + "post_attention_layernorm")
    gate, up = (y @ weights[f"{at}mlp.{name}_proj"].T for name in ("gate", "up"))
    x = x + (gate / (1 + np.exp(-gate)) * up) @ weights[at + "mlp.down_proj"].T
head = "model.embed_tokens" if config["tie_word_embeddings"] else "lm_head"
np.save(sys.argv[3], norm(x, "model.norm") @ weights[head].T)
