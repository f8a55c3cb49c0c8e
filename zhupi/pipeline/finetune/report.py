"""The scores before and after fine-tuning in words: a table, what it rests on, and what to beware of."""

from collections.abc import Mapping
from typing import Any

from zhupi.gec.data.pair_files import PairFile
from zhupi.models.hub import STARTER
from zhupi.progress import counted
from zhupi.training.card import file_names, model_name

_SIGNIFICANT = 0.05
_FEW_PAIRS = 50
_RATES = {"Precision": "precision", "Recall": "recall", "F0.5": "f05"}


def summary(scores: Mapping[str, Any]) -> str:
    """Return the table of the `scores` that `gec.compare` wrote, and notes on how far they can be trusted."""
    before = scores["before"]
    after = scores["after"]
    clean = scores["correct_sentences"]
    rows = {name: (100 * before[key], 100 * after[key]) for name, key in _RATES.items()}
    rows["False alarms"] = (100 * before["false_alarms"] / clean, 100 * after["false_alarms"] / clean)
    test = scores["comparison"]
    low, high = (100 * test["interval"][end] for end in ("low", "high"))
    tests = {
        "F0.5": f"95% interval {low:+.1f} to {high:+.1f}, {_p(test['p_value'])}",
        "False alarms": _p(scores["false_alarms_p_value"]),
    }
    table = [
        f"{name:<12} {old:7.1f} {new:7.1f} {new - old:+7.1f}  {tests.get(name, '')}".rstrip()
        for name, (old, new) in rows.items()
    ]
    return "\n".join([f"{'':<12} {'Before':>7} {'After':>7} {'Change':>7}", *table, "", *_notes(scores)])


def warnings(scores: Mapping[str, Any]) -> list[str]:
    """Return the reasons to doubt that the new model should be used."""
    before = scores["before"]
    after = scores["after"]
    test = scores["comparison"]
    found = []
    figures = f"F0.5 {100 * before['f05']:.1f} before, {100 * after['f05']:.1f} after"
    if test["difference"] <= 0:
        found.append(
            f"the new model is not better ({figures}); keep using the one it started from, or add pairs"
        )
    elif not _is_gain(test):
        found.append(
            f"the gain is not significant ({figures}, {_p(test['p_value'])}), so it may be chance; "
            "score on more pairs with --test"
        )
    elif (spelling := scores.get("before_spelling_only")) and not _is_gain(spelling["comparison"]):
        found.append(
            "the new model is not significantly better than the one it started from with --spelling-only "
            f"(F0.5 {100 * spelling['f05']:.1f} with that, {100 * after['f05']:.1f} after); add pairs"
        )
    if after["false_alarms"] > before["false_alarms"] and scores["false_alarms_p_value"] < _SIGNIFICANT:
        found.append(
            f"the new model changes more correct sentences ({after['false_alarms']:,} against "
            f"{before['false_alarms']:,} of {scores['correct_sentences']:,}); "
            "`zhupi correct --min-confidence` makes it more careful"
        )
    return found


def card_section(scores: Mapping[str, Any], base: str, pairs: PairFile, trained_on: int) -> str:
    """Return what the card of a fine-tuned model says about that.

    Args:
        scores: Those that `gec.compare` wrote.
        base: The model that it started from.
        pairs: The user's pairs.
        trained_on: How many of them were not held out.
    """
    files = file_names(filter(None, [pairs.path, pairs.targets]))
    lines = [
        "",
        "## Before and after fine-tuning",
        "",
        f"It was fine-tuned on {counted(trained_on, 'sentence pair')} from {files}.",
        "They are train.jsonl above, where a synthetic row is a correct side with errors that zhupi made.",
        "",
        f"Before is `{scores.get('baseline') or model_name(base)}`.",
    ]
    if base == STARTER:
        lines.append("The starter is for non-commercial research only, and so is this model, which holds it.")
    elif scores.get("is_rewriter"):
        lines.append(
            "The licence of the base and the terms of the pairs apply. It holds nothing of the starter."
        )
    lines += ["", "```", summary(scores), "```", *(f"\nWarning: {warning}." for warning in warnings(scores))]
    return "\n".join(lines) + "\n"


def _notes(scores: Mapping[str, Any]) -> list[str]:
    pairs, wrong, tuned, like = (
        scores[k] for k in ("pairs", "pairs_with_errors", "tuned_on", "like_training")
    )
    notes = [
        f"Scored on {counted(pairs, 'held-out pair')}, {wrong:,} of them with an error.",
        f"False alarms are the share of their {counted(scores['correct_sentences'], 'correct sentence')} "
        "that a model changed.",
    ]
    if tuned:
        which = "these same pairs" if tuned == pairs else f"{tuned:,} of these pairs"
        chosen = "checkpoint was chosen" if scores.get("is_rewriter") else "thresholds were tuned"
        notes.append(f"The {chosen} on {which}, so After is optimistic. Give --test for a fair score.")
    else:
        notes.append("None of these pairs was used for training or for tuning.")
    if like:
        notes.append(
            f"{like:,} of them closely resemble a training pair, so text that does not may gain less."
        )
    if wrong < _FEW_PAIRS:
        notes.append("With so few pairs, the figures are rough.")
    if scores.get("baseline"):
        notes.append(f"Before is {scores['baseline']}, and not the model that was trained.")
    if scores["alike_only"]:
        notes.append("Nearly all your errors are misspellings, so the new model mends only those.")
    if spelling := scores.get("before_spelling_only"):
        false_alarms = 100 * spelling["false_alarms"] / scores["correct_sentences"]
        notes.append(
            f"With --spelling-only, the old model has F0.5 {100 * spelling['f05']:.1f} "
            f"({_p(spelling['comparison']['p_value'])} against After) and false alarms {false_alarms:.1f}."
        )
    return notes


def _is_gain(test: Mapping[str, Any]) -> bool:
    return test["difference"] > 0 and test["p_value"] < _SIGNIFICANT


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
