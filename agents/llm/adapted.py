"""A frozen causal language model with low-rank adapters, which chooses among a few tokens."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from ...envs.errors import InputError


@dataclass
class Context:
    """The tokens that a batch of sequences has read so far, as the model's cache and their mask."""

    cache: Any
    mask: Tensor
    """The attention mask, (sequences, tokens), which is 0 for the padding at the left."""

    def repeat(self, times: int) -> None:
        """Let each sequence go on in several ways, without reading it again."""
        self.cache.batch_repeat_interleave(times)
        self.mask = self.mask.repeat_interleave(times, 0)


class AdaptedModel(nn.Module):
    """A language model in which only the low-rank adapters learn.

    They stay in float32, because 16-bit adapters overflow late in training.
    """

    def __init__(
        self, name: str, rank: int, alpha: int, choices: Sequence[int], bf16: bool
    ) -> None:
        super().__init__()
        dtype = torch.bfloat16 if bf16 else torch.float32
        model = _pretrained(AutoModelForCausalLM, name, dtype=dtype, use_safetensors=True)
        self.bf16 = bf16
        self.longest = getattr(model.config, "max_position_embeddings", None)
        self.body = add_adapters(model, rank, alpha).base_model
        # Scoring only the tokens that may be chosen saves a third of a small model's work.
        rows = model.get_output_embeddings().weight.detach()[list(choices)]
        self.read_out = nn.Buffer(rows.float(), persistent=False)
        self.choices = nn.Buffer(torch.tensor(choices), persistent=False)
        self.eval()

    def adapters(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def read(self, sequences: Sequence[Sequence[int]]) -> tuple[Tensor, Context]:
        """Read token sequences, and return the logits of the choice that follows each token.

        The logits are (sequences, longest, choices), with the sequences aligned at their ends.
        """
        rows = [torch.tensor(sequence) for sequence in sequences]
        tokens = nn.utils.rnn.pad_sequence(rows, True, -1, "left").to(self.choices.device)
        context = Context(None, (tokens >= 0).long())
        return self._logits(tokens.clamp(min=0), context), context

    def extend(self, chosen: Tensor, context: Context) -> Tensor:
        """Append one chosen token to each sequence, and return logits (sequences, 1, choices)."""
        context.mask = nn.functional.pad(context.mask, (0, 1), value=1)
        return self._logits(self.choices[chosen, None], context)

    def _logits(self, tokens: Tensor, context: Context) -> Tensor:
        if self.longest is not None and context.mask.shape[1] > self.longest:
            raise InputError(
                f"An episode takes {context.mask.shape[1]} tokens, and this model reads up to "
                f"{self.longest}."
            )
        positions = (context.mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        with torch.autocast(tokens.device.type, torch.bfloat16, self.bf16):
            output = self.body(
                input_ids=tokens,
                attention_mask=context.mask,
                position_ids=positions,
                cache=context.cache,
                use_cache=True,
            )
        context.cache = output.cache
        return output.last_hidden_state.float() @ self.read_out.T


def add_adapters(model: Any, rank: int, alpha: int) -> Any:
    """Freeze `model`, and adapt every projection of its attention and feed-forward layers."""
    config = LoraConfig(r=rank, lora_alpha=alpha, target_modules="all-linear")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "fan_in_fan_out")  # peft sets it right for GPT-2 itself.
        inject_adapter_in_model(config, model)
    for weight in model.parameters():
        if weight.requires_grad:
            weight.data = weight.data.float()
    return model


def load_tokenizer(name: str) -> Any:
    return _pretrained(AutoTokenizer, name)


def _pretrained(kind: Any, name: str, **options: Any) -> Any:
    logging.disable_progress_bar()
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the language model {name!r}, which must be causal, with safetensors "
            f"weights, in a folder or on the Hugging Face Hub: {str(error).splitlines()[0]}"
        ) from error
