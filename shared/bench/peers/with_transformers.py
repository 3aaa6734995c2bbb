"""with_transformers.py FOLDER PROMPT TOKENS FILE [--chat]

Prints the greedy continuation, in f32, and saves the scores of its tokens.
"""

import sys

import numpy as np
import torch  # type: ignore[import-not-found]
import transformers  # type: ignore[import-not-found]

folder, prompt, count, file, *chat = sys.argv[1:]
tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(folder)
if chat:
    messages = [{"role": "user", "content": prompt}]
    given = tokenizer.apply_chat_template(messages, add_generation_prompt=True)
else:
    given = tokenizer(prompt)
tokens = torch.tensor([given["input_ids"]])

model = transformers.LlamaForCausalLM.from_pretrained(folder, dtype=torch.float32)
written = model.generate(
    tokens,
    max_new_tokens=int(count),
    do_sample=False,
    output_logits=True,
    return_dict_in_generate=True,
)
np.save(file, torch.cat(written.logits).numpy())
before, after = (
    tokenizer.decode(text[0], skip_special_tokens=True)
    for text in (tokens, written.sequences)
)
print(after.removeprefix(before))
