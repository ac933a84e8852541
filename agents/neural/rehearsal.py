"""Rehearsal: a speaker tries its likeliest messages on its own decoder, and sends the best."""

import torch
from torch import Tensor

from ...envs.referential import PAD
from .channels import most_probable
from .interfaces import ExecutorNetwork, SpeakerNetwork
from .layers import one_hot
from .views import paint

SHORTLIST = 16
"""How many drafts, the best on the first demonstration, are tried on the others."""


def rehearsed(
    speaker: SpeakerNetwork,
    decoder: ExecutorNetwork,
    count: int,
    context: Tensor,
    inputs: Tensor,
    outputs: Tensor,
) -> Tensor:
    """Choose a message for each episode from up to `count` drafts.

    The message is the draft that gets the fewest cells of the demonstrations wrong, and of equal
    ones the likeliest. The first thought stands if it gets none wrong.
    """

    def mistakes(messages: Tensor, given: Tensor, wanted: Tensor) -> Tensor:
        present = given[:, 0, 0] != PAD
        return present * (paint(decoder(speaker.finish(messages), given)) != wanted).sum((1, 2))

    def on_each(messages: Tensor, given: Tensor, wanted: Tensor) -> Tensor:
        grids = (each.repeat_interleave(len(messages), 0) for each in (given, wanted))
        return mistakes(messages.repeat(len(given), 1, 1), *grids).view(len(given), -1).sum(0)

    said = speaker.say(context, most_probable)[1]
    pairs = zip(inputs.unbind(1), outputs.unbind(1), strict=True)
    for episode in torch.stack([mistakes(said, *pair) for pair in pairs]).any(0).nonzero()[:, 0]:
        given, wanted = inputs[episode], outputs[episode]
        tried = drafts(speaker, context[episode], count)
        best = on_each(tried, given[:1], wanted[:1]).argsort(stable=True)[:SHORTLIST]
        tried = tried[best.sort().values]
        said[episode] = tried[on_each(tried, given, wanted).argmin()]
    return said


def drafts(speaker: SpeakerNetwork, context: Tensor, count: int) -> Tensor:
    """Find the likeliest messages for one episode, in order, by beam search over words."""
    logits, messages = speaker.say(context[None], most_probable)
    scores = logits.new_zeros(1)
    for position in range(0, logits.shape[1], speaker.head.phrase):
        if position:
            logits = speaker.reword(context.expand(len(messages), -1), messages)[0]
        totals = scores[:, None] + logits[:, position].log_softmax(-1)
        scores, chosen = totals.flatten().topk(min(count, totals.numel()))
        width = totals.shape[1]
        messages = messages[chosen // width]
        messages[:, position] = one_hot(chosen % width, width)
    return speaker.reword(context.expand(len(messages), -1), messages)[1]
