"""Fitting the made-up errors of `gec.prepare` to its settings and to the real pairs."""

from collections import Counter
from collections.abc import Iterator, Sequence

from zhupi.chinese.text import is_hanzi
from zhupi.gec.data.prepare.clean import Pair
from zhupi.gec.data.prepare.settings import Synthetic
from zhupi.gec.data.synthetic.confusions import Confusions, SeenMistakes, find_confusions, with_phrases
from zhupi.gec.data.synthetic.sentences import cut_sentence
from zhupi.gec.data.synthetic.settings import ErrorWeights
from zhupi.gec.model.tags import differences

_MAX_COPIES = 10
_MAX_ERRORS_PER_HUNDRED = 20


def learn_mistakes(pairs: Sequence[Pair]) -> Confusions:
    """Return the tables to draw errors from, for a corpus of which `pairs` are a sample."""
    seen = SeenMistakes()
    # A few hundred pairs hold too few characters for most to have a homophone among them.
    characters = Counter(_common_hanzi())
    for pair in pairs:
        characters.update(pair.target)
        if pair.source != pair.target:
            seen.add(cut_sentence(pair.source, pair.target))
    confusions = find_confusions(characters, seen, SeenMistakes())
    return with_phrases(confusions, [(pair.source, pair.target) for pair in pairs])


def error_weights(settings: Synthetic) -> ErrorWeights:
    """Return the five weights of `settings` under the generator's names. Its other kinds get none."""
    weights = dict.fromkeys(ErrorWeights.model_fields, 0.0)
    weights.update(
        seen=settings.learned,
        sound=settings.sound,
        dropped=settings.drop,
        doubled=settings.double,
        moved=settings.swap,
    )
    return ErrorWeights(**weights)


def fitted(settings: Synthetic, sample: Sequence[Pair], sentences: int) -> Synthetic:
    """Return `settings` with `min_rows` and `like_pairs` applied to a `sample` of a corpus's `sentences`."""
    copies = max(settings.copies, min(settings.min_rows / sentences, _MAX_COPIES))
    wrong = [pair for pair in sample if pair.source != pair.target] if settings.like_pairs else []
    if not wrong:
        return settings.updated("", copies=copies)
    kinds = Counter(kind for pair in wrong for kind in _kinds_in(pair))
    rate = min(100 * kinds.total() / sum(len(pair.target) for pair in wrong), _MAX_ERRORS_PER_HUNDRED)
    # Half of the errors repeat a real mistake, and the others are new ones of the same kinds.
    weights = {kind: kinds[kind] / kinds.total() for kind in ("sound", "drop", "double", "swap")}
    return settings.updated("", copies=copies, errors_per_hundred=rate, learned=1, **weights)


def _kinds_in(pair: Pair) -> Iterator[str]:
    """For each error in the pair, the kind of synthetic error that is most like it."""
    changes = [(pair.source[a:b], pair.target[c:d]) for a, b, c, d in differences(pair.source, pair.target)]
    for wrong, right in changes:
        if wrong and right:
            yield from ["sound"] * min(len(wrong), len(right))
        elif (right, wrong) in changes:
            # A move shows as a removal and an insertion.
            yield from ["swap"] * bool(wrong)
        else:
            yield "double" if wrong else "drop"


def _common_hanzi() -> str:
    """The 3,755 characters of GB 2312's first level."""
    codes = (bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF))
    return "".join(filter(is_hanzi, (code.decode("gb2312", "ignore") or " " for code in codes)))
