"""A two-layer model of the default's architecture with random weights, and a task for it."""

import json

LIBRARY = {
    "operations": ["border_1", "border_2"],
    "sides": [2, 2],
    "colours": 4,
    "canvas": 2,
    "train_pairs": [],
}


def write_tiny_model(folder):
    import torch
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast, Qwen2Config, Qwen2ForCausalLM

    bytewise = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    letters = [bytewise.pre_tokenize_str(chr(code))[0][0] for code in range(0x430, 0x450)]
    tokens = [*sorted(bytewise.alphabet()), *letters]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.BPE(vocabulary, [tuple(letter) for letter in letters]))
    tokenizer.pre_tokenizer, tokenizer.decoder = bytewise, decoders.ByteLevel()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    config = Qwen2Config(
        vocab_size=len(tokens) + 1,
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        num_key_value_heads=1,
        max_position_embeddings=128,
        initializer_range=0.2,
    )
    torch.manual_seed(0)
    Qwen2ForCausalLM(config).save_pretrained(folder)
    return folder


def tiny_settings(folder):
    """Settings for a model and a library that are written into `folder`."""
    (folder / "tiny.json").write_text(json.dumps(LIBRARY))
    return {
        "model": str(write_tiny_model(folder / "model")),
        "library": str(folder / "tiny.json"),
        "order": "joint",
        "demonstrations": 1,
        "message_length": 2,
        "batch": 8,
        "steps": 4,
        "checkpoint_every": 2,
        "optimiser": {"learning_rate": 0.01, "warmup": 0},
        "reward": {"information": 0.1},
    }
