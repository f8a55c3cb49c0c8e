"""zhupi (朱批): Chinese grammar and spelling correction, lexical complexity, and abductive reasoning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zhupi.abduction.chooser import Chooser
    from zhupi.abduction.explainer import Explainer
    from zhupi.abduction.fact_finder import FactFinder
    from zhupi.abduction.records import Candidate, Choice, Explanation, Fact, Inference, Inferences
    from zhupi.complexity.rater import ComplexityRater
    from zhupi.complexity.records import RatedWord, Rating
    from zhupi.errors import ZhupiError
    from zhupi.gec.corrector import Corrector
    from zhupi.gec.records import Correction, Edit
    from zhupi.gec.scoring.api import extract_edits, score_gec

__version__ = "0.3.0"
__all__ = [
    "Candidate",
    "Choice",
    "Chooser",
    "ComplexityRater",
    "Correction",
    "Corrector",
    "Edit",
    "Explainer",
    "Explanation",
    "Fact",
    "FactFinder",
    "Inference",
    "Inferences",
    "RatedWord",
    "Rating",
    "ZhupiError",
    "extract_edits",
    "score_gec",
]

_HOMES = {
    "Candidate": "zhupi.abduction.records",
    "Choice": "zhupi.abduction.records",
    "Chooser": "zhupi.abduction.chooser",
    "ComplexityRater": "zhupi.complexity.rater",
    "Correction": "zhupi.gec.records",
    "Corrector": "zhupi.gec.corrector",
    "Edit": "zhupi.gec.records",
    "Explainer": "zhupi.abduction.explainer",
    "Explanation": "zhupi.abduction.records",
    "Fact": "zhupi.abduction.records",
    "FactFinder": "zhupi.abduction.fact_finder",
    "Inference": "zhupi.abduction.records",
    "Inferences": "zhupi.abduction.records",
    "RatedWord": "zhupi.complexity.records",
    "Rating": "zhupi.complexity.records",
    "ZhupiError": "zhupi.errors",
    "extract_edits": "zhupi.gec.scoring.api",
    "score_gec": "zhupi.gec.scoring.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'zhupi' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
