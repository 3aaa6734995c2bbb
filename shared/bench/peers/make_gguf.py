"""make_gguf.py FOLDER FILE: a checkpoint as llama.cpp stores one, in f16.

It is for timing only: it has no vocabulary, and llama.cpp would pair the
elements of a head differently.
"""

import json
import sys
from pathlib import Path

import gguf  # type: ignore[import-not-found]
from safetensors.torch import load_file

folder, file = map(Path, sys.argv[1:])
config = json.loads((folder / "config.json").read_text())
out = gguf.GGUFWriter(file, "llama")
out.add_tokenizer_model("none")
for key, add in {
    "vocab_size": out.add_vocab_size,
    "hidden_size": out.add_embedding_length,
    "intermediate_size": out.add_feed_forward_length,
    "num_hidden_layers": out.add_block_count,
    "num_attention_heads": out.add_head_count,
    "num_key_value_heads": out.add_head_count_kv,
    "max_position_embeddings": out.add_context_length,
    "rms_norm_eps": out.add_layer_norm_rms_eps,
}.items():
    add(config[key])

their = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
for name, tensor in load_file(folder / "model.safetensors").items():
    stored = tensor.half() if tensor.dim() > 1 else tensor.float()
    out.add_tensor(their.get_name(name, try_suffixes=[".weight"]), stored.numpy())

out.write_header_to_file()
out.write_kv_data_to_file()
out.write_tensors_to_file()
out.close()
