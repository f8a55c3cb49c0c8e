"""Asking a generator behind a server for hypotheses, and reading its answers."""

import math
import re
from statistics import fmean

from zhupi.abduction.prompts import EXAMPLES, INSTRUCTION, story_question
from zhupi.abduction.records import Candidate, Story
from zhupi.abduction.sentences import has_ended
from zhupi.models.chat import CUT_OFF, Answer, conversation
from zhupi.models.endpoint import THINKING_TOKENS, Request

_OPENING = re.compile(
    r"\s*(?:[^\n:]*\b(?:between|answer|hypothesis|sentence)\b[^\n:]*:\**\s*)?", re.IGNORECASE
)
_REFUSAL = re.compile(
    r"as an ai\b|\bi(?: ?can[’'n]o?t| won[’']t|(?:[’']m| am) (?:unable|not able) to)"
    r" (?:help|assist|comply|provide|fulfil|answer|determine|continue)|^i(?:[’']m| am) sorry,? but",
    re.IGNORECASE,
)
_LEAST_PROBABILITY = 1e-9


def requests(story: Story, count: int) -> list[Request]:
    """Return `count` requests: a greedy one, and then sampled ones. Not every server takes `n`."""
    examples = [(story_question(example), example.hyp1) for example in EXAMPLES]
    greedy = {
        "messages": conversation(INSTRUCTION, examples, story_question(story)),
        "max_tokens": THINKING_TOKENS,
    }
    return [greedy, *(greedy | {"temperature": 1, "seed": seed} for seed in range(1, count))]


def hypothesis_in(answer: Answer) -> Answer:
    """Return `answer` without thoughts or a label. It has a fault unless it has a whole first sentence."""
    answer = answer.without_thoughts()
    answer = answer.part(_OPENING.match(answer.text).end(), len(answer.text))  # type: ignore[union-attr]
    if answer.fault and not (answer.fault == CUT_OFF and has_ended(answer.text)):
        return answer
    if not answer.text.strip():
        return answer._replace(fault="the model's answer was empty")
    return answer._replace(fault="the model refused to answer" if _REFUSAL.search(answer.text) else None)


def candidate_of(answer: Answer) -> Candidate:
    """Return the candidate. Its score is the mean log probability at a character, or 0 if none is known."""
    logarithms = [math.log(max(probability, _LEAST_PROBABILITY)) for probability in answer.probabilities]
    return Candidate(answer.text, fmean(logarithms or [0.0]))
