"""Taggers whose choices a test dictates, to pin offsets and rules apart from any model's skill."""

import random

from zhupi.gec.correct.refine import Prediction, Proposal
from zhupi.gec.model.tags import APPEND, DELETE, KEEP, REPLACE, split_tag, tag


def from_tags(tags, probabilities):
    proposals = [
        Proposal(position, 1 - p, token, p * (operation != APPEND), token, p * (operation == APPEND))
        for position, ((operation, token), p) in enumerate(
            zip(map(split_tag, tags), probabilities, strict=True)
        )
        if operation != KEEP
    ]
    hints = [
        (each.position, each.append, each.append_probability) for each in proposals if each.append_probability
    ]
    return Prediction(max((1 - each.keep for each in proposals), default=0), proposals, hints)


def rewriting(rules, probability=0.9, seen=None):
    """Tags each sentence towards itself with every wrong phrase made right."""

    def predict(sentences, keep_bias, spelling_only=False):
        if seen is not None:
            seen.append(["".join(sentence) for sentence in sentences])
        return [from_tags(tag(s, _rewrite(s, rules)), [probability] * (len(s) + 1)) for s in sentences]

    return predict


def _rewrite(sentence, rules):
    tokens = list(sentence)
    for wrong, right in rules.items():
        for start in reversed(range(len(tokens))):
            if tokens[start : start + len(wrong)] == list(wrong):
                tokens[start : start + len(wrong)] = right
    return tokens


def reckless(sentences, keep_bias):
    """Edits anything, at random, but always the same way for the same sentence."""
    choices = [KEEP, KEEP, DELETE, f"{REPLACE}_发", f"{REPLACE}_，", f"{APPEND}_的", f"{APPEND}_我"]
    generators = [(random.Random("".join(sentence)), len(sentence) + 1) for sentence in sentences]
    return [from_tags(g.choices(choices, k=n), [g.uniform(0.55, 1) for _ in range(n)]) for g, n in generators]
