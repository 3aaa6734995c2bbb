"""Writes a Llama with random weights, as a Hugging Face checkpoint.

With no flags, it is the one in `tiny-llama`.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SPECIAL = ["<unknown>", "<user>", "<goat>", "<end>"]
WORDS = """Why do goats climb ? . , the a and on up over high steep narrow rock ledge
hill snow grass salt kid herd leaps eats finds stands sleeps often slowly there"""
CHAT = "{% for message in messages %}<user> {{ message.content }} {% endfor %}<goat>"


def configuration(sizes: argparse.Namespace, vocabulary: int) -> dict[str, Any]:
    return {
        "architectures": ["LlamaForCausalLM"],
        "model_type": "llama",
        "hidden_size": sizes.hidden,
        "intermediate_size": sizes.intermediate,
        "num_hidden_layers": sizes.layers,
        "num_attention_heads": sizes.heads,
        "num_key_value_heads": sizes.key_heads,
        "head_dim": sizes.width,
        "vocab_size": vocabulary,
        "max_position_embeddings": 2048,
        "rms_norm_eps": 1e-5,
        "rope_theta": 5000.0,
        "tie_word_embeddings": sizes.tied,
        "eos_token_id": SPECIAL.index("<end>"),
    }


def shapes(sizes: argparse.Namespace, vocabulary: int) -> dict[str, list[int]]:
    hidden, intermediate = sizes.hidden, sizes.intermediate
    queries, keys = sizes.heads * sizes.width, sizes.key_heads * sizes.width
    layer = {
        "input_layernorm": [hidden],
        "self_attn.q_proj": [queries, hidden],
        "self_attn.k_proj": [keys, hidden],
        "self_attn.v_proj": [keys, hidden],
        "self_attn.o_proj": [hidden, queries],
        "post_attention_layernorm": [hidden],
        "mlp.gate_proj": [intermediate, hidden],
        "mlp.up_proj": [intermediate, hidden],
        "mlp.down_proj": [hidden, intermediate],
    }
    found = {"model.embed_tokens": [vocabulary, hidden], "model.norm": [hidden]}
    for i in range(sizes.layers):
        found |= {f"model.layers.{i}.{name}": shape for name, shape in layer.items()}
    if not sizes.tied:
        found["lm_head"] = [vocabulary, hidden]
    return {f"{name}.weight": shape for name, shape in found.items()}


def write_tensors(file: Path, tensors: dict[str, NDArray[Any]], dtype: str) -> None:
    """numpy has no bf16, so this writes the format itself."""
    header, data = {}, b""
    for name, tensor in tensors.items():
        stored = tensor.astype("<f2" if dtype == "F16" else "<f4")
        if dtype == "BF16":
            stored = (stored.view("<u4") >> 16).astype("<u2")
        offsets = [len(data), len(data) + stored.nbytes]
        header[name] = {"dtype": dtype, "shape": tensor.shape, "data_offsets": offsets}
        data += stored.tobytes()
    text = json.dumps(header).encode()
    file.write_bytes(len(text).to_bytes(8, "little") + text + data)


def write_weights(folder: Path, sizes: argparse.Namespace, vocabulary: int) -> None:
    random, tensors = np.random.default_rng(sizes.seed), {}
    for name, shape in shapes(sizes, vocabulary).items():
        noise = random.standard_normal(shape)
        tensors[name] = (
            1 + noise / 4 if len(shape) == 1 else 2 * noise / shape[1] ** 0.5
        )
    if sizes.files == 1:
        write_tensors(folder / "model.safetensors", tensors, sizes.dtype)
        return
    homes = {
        name: f"model-{i % sizes.files + 1:05}-of-{sizes.files:05}.safetensors"
        for i, name in enumerate(tensors)
    }
    for file in set(homes.values()):
        part = {name: tensors[name] for name in homes if homes[name] == file}
        write_tensors(folder / file, part, sizes.dtype)
    index = {"metadata": {}, "weight_map": homes}
    write_json(folder / "model.safetensors.index.json", index)


def tokenizer(of_bytes: bool) -> dict[str, Any]:
    """A token is a word, or else a byte. That is written as a visible character."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    letters = [chr(code) for code in [*visible, *range(256, 512 - len(visible))]]
    tokens = SPECIAL + (letters if of_bytes else WORDS.split())
    vocab = {token: number for number, token in enumerate(tokens)}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
    by_bytes = {
        "pre_tokenizer": byte_level,
        "decoder": byte_level,
        "model": {"type": "BPE", "vocab": vocab, "merges": []},
    }
    by_words = {
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocab, "unk_token": SPECIAL[0]},
    }
    added = [
        {"id": vocab[it], "content": it, "special": True} | flags for it in SPECIAL
    ]
    common: dict[str, Any] = {"version": "1.0", "added_tokens": added}
    return common | (by_bytes if of_bytes else by_words)


def write_json(file: Path, value: dict[str, Any]) -> None:
    file.write_text(json.dumps(value, indent=2) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    numbers = {"layers": 2, "hidden": 32, "intermediate": 48, "heads": 4}
    numbers |= {"key-heads": 2, "width": 8, "files": 1, "seed": 1}
    for name, default in numbers.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--dtype", choices=["BF16", "F16", "F32"], default="BF16")
    parser.add_argument("--tied", action="store_true")
    parser.add_argument("--bytes", action="store_true", help="a token for each byte")
    sizes = parser.parse_args()

    folder, words = sizes.folder, tokenizer(sizes.bytes)
    vocabulary = len(words["model"]["vocab"])
    folder.mkdir(parents=True, exist_ok=True)
    write_json(folder / "config.json", configuration(sizes, vocabulary))
    write_json(folder / "tokenizer.json", words)
    write_json(folder / "tokenizer_config.json", {"chat_template": CHAT})
    write_weights(folder, sizes, vocabulary)


if __name__ == "__main__":
    main()
