"""Which kind of corrector a folder holds, and the zhupi.json of a generator that zhupi trained to correct."""

from pathlib import Path
from typing import ClassVar, Literal

from zhupi.errors import ModelError
from zhupi.gec.rewrite.prompts import PLACE, Prompt, usual_prompt
from zhupi.models.description import DESCRIPTION, Head, ModelDescription
from zhupi.storage.versioned import read_json

Kind = Literal["tagger", "masked", "generator"]
_MASKED = ("ForMaskedLM", "ForPreTraining")
_CAUSAL = ("ForCausalLM", "LMHeadModel")


class RewriterDescription(ModelDescription):
    """The zhupi.json of a causal or sequence-to-sequence corrector."""

    task: Literal["rewrite"] = "rewrite"
    prompt: Prompt = Prompt()
    """What it was trained with."""


class MaskedDescription(RewriterDescription):
    """Stands for a masked model, which has no zhupi.json."""

    head: ClassVar[Head] = "masked"


def kind_of(folder: Path) -> Kind:
    """Returns the kind of the model in `folder`. Whatever is no other kind is left to the tagger's checks."""
    if (folder / DESCRIPTION).exists():
        return (
            "generator" if read_json(folder / DESCRIPTION, ModelError).get("task") == "rewrite" else "tagger"
        )
    config = _config(folder)
    if not config or "tagger" in config:
        return "tagger"
    architectures = [str(name) for name in config.get("architectures") or ()]
    if any(name.endswith(_MASKED) for name in architectures):
        return "masked"
    if config.get("is_encoder_decoder") or any(name.endswith(_CAUSAL) for name in architectures):
        return "generator"
    raise ModelError(
        f"{folder}: holds {' and '.join(architectures) or 'a model of no stated architecture'}, which cannot "
        "correct; give a zhupi model, or a masked, sequence-to-sequence or causal one"
    )


def prompt_of(folder: Path, name: str) -> Prompt:
    """Returns the prompt of the generator `name` in `folder`. A seq2seq one reads the bare sentence."""
    if (folder / DESCRIPTION).exists():
        return RewriterDescription.read(folder).prompt
    return Prompt(PLACE) if _config(folder).get("is_encoder_decoder") else usual_prompt(name)


def _config(folder: Path) -> dict:
    return read_json(folder / "config.json", ModelError) if (folder / "config.json").exists() else {}
