"""Recognising a hypothesis that only says again what an observation, or another hypothesis, says."""

import re
from functools import cache, lru_cache
from typing import Any

from zhupi.abduction.sentences import first_sentence, is_near_duplicate, words

_NEGATION = re.compile(r"\b(?:can['’]?t|cannot|won['’]t|never|no|not)\b|n['’]t\b", re.IGNORECASE)
_FUNCTION_WORDS = """
    i me my mine myself we us our ours ourselves you your he him his himself she her hers herself
    it its itself they them their theirs themselves someone a an the this that these those some
    s d ll m re ve mr mrs ms dr am is are was were be been being has have had having do does did
    will would could can and or but so then when while as because after before since
    to of in on at by for from with into about also just really very finally eventually later soon now there
"""
_LIGHT_VERBS = "got get went go came come decided began started ended up became felt found saw realized"
"""Beside a whole observation these add nothing, though one of them can be the point: "She got the job.\""""
_MOST_OF = 0.75


def restates(text: str, obs1: str, obs2: str) -> bool:
    """Return whether `text` adds nothing to the two observations.

    Pronouns, articles and the like are ignored, and so are the endings of words. So a sentence restates one
    that has a name where it has a pronoun. A negation that is added or dropped makes a new statement.
    """
    if is_copy(text, obs1, obs2):
        return True
    own, first, second = map(_content, (text, obs1, obs2))
    repeated = [told for told in (first, second) if len(own & told) >= max(_MOST_OF * len(told - {"not"}), 1)]
    if repeated and all(("not" in own) != ("not" in told) for told in repeated):
        return False
    # Words from both can make a new event: "The friend told the secret to the whole school."
    if second not in repeated and len(own & first - second) > 1 and len(own & second - first) > 1:
        return False
    new = own - first - second
    return not new or (bool(repeated) and new <= _content(_LIGHT_VERBS))


def is_copy(text: str, *others: str) -> bool:
    """Return whether `text` is nearly word for word one of the `others`, or the first sentence of one."""
    return any(is_near_duplicate(text, part) for whole in others for part in (whole, first_sentence(whole)))


def is_rewording(one: str, other: str, obs1: str, obs2: str) -> bool:
    """Return whether two hypotheses add the same words to the observations."""
    told = (_content(obs1) | _content(obs2)) - {"not"}
    return is_near_duplicate(one, other) or _content(one) - told == _content(other) - told


@lru_cache(maxsize=1024)
def _content(text: str) -> frozenset[str]:
    ignored = _FUNCTION_WORDS.split()
    return frozenset(_stemmer().stem(w) for w in words(_NEGATION.sub(" not ", text)) if w not in ignored)


@cache
def _stemmer() -> Any:
    from nltk.stem.snowball import EnglishStemmer

    return EnglishStemmer()
