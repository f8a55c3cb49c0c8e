"""A tagger on disk: its weights, whole or as a LoRA adapter, its configuration, and zhupi.json."""

from pathlib import Path
from typing import Any, NamedTuple

from transformers import AutoConfig, AutoModel
from transformers.initialization import no_init_weights

from zhupi.errors import ModelError
from zhupi.gec.model.description import Architecture, Description, locate, read_architecture, read_description
from zhupi.gec.model.pretrained import assemble, load_vocabulary, tagger_over
from zhupi.gec.model.tagger import Tagger
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.models import lora
from zhupi.models.adapter import LoraSettings, base_of, carry_base, is_adapter
from zhupi.models.description import DESCRIPTION
from zhupi.models.pretrained import loading
from zhupi.models.weights import load_tensors, read_tensors, weight_sums, write_tensors
from zhupi.storage.versioned import read_json

HEADS = ("label_head", "detection_head")
_WEIGHTS = "model.safetensors"


class LoadedTagger(NamedTuple):
    """A tagger in memory, with its vocabulary."""

    tagger: Tagger
    vocabulary: Vocabulary


def load_tagger(folder: Path) -> LoadedTagger:
    """Return the corrector in `folder`, in evaluation mode. An adapter is merged into its base.

    Raises `ZhupiError` if the model or its base is missing or damaged, or if the base has changed.
    """
    shape = read_architecture(folder)
    if is_adapter(folder):
        base = base_of(folder)
        tagger, vocabulary = start_from(base, shape)
        read_description(folder).check_base(folder, base, weight_sums(tagger.encoder))
        lora.merge_adapter(tagger, folder, HEADS)
    else:
        vocabulary = load_vocabulary(folder)
        config = read_json(folder / "config.json", ModelError)
        with loading(folder, "configuration"), no_init_weights():
            tagger = assemble(
                AutoModel.from_config(AutoConfig.for_model(**config["encoder_settings"])), shape
            )
        load_tensors(tagger, read_tensors(folder / _WEIGHTS), folder / _WEIGHTS)
    return LoadedTagger(tagger.eval(), vocabulary)


def start_from(base: str, shape: Architecture) -> LoadedTagger:
    """Return a tagger of this `shape` to train, over `base`, which names an encoder or a corrector.

    A corrector passes on its label head, and its detection head if that fits. Raises `ZhupiError` if `base`
    cannot be loaded.
    """
    folder = locate(base)
    if not (folder / DESCRIPTION).exists():
        return LoadedTagger(tagger_over(folder, shape), load_vocabulary(folder))
    earlier, vocabulary = load_tagger(folder)
    tagger = assemble(earlier.encoder, shape)
    tagger.label_head = earlier.label_head
    tagger.masked_lm = earlier.masked_lm
    if earlier.shape.decoupled == shape.decoupled:
        tagger.detection_head.load_state_dict(earlier.detection_head.state_dict())
    return LoadedTagger(tagger, vocabulary)


def save_whole(loaded: LoadedTagger, folder: Path, description: Description, card: str) -> None:
    """Write a tagger's weights and tokenizer into `folder`, with its `description` and its model `card`."""
    _save_common(loaded.tagger, folder, description, card)
    write_tensors(loaded.tagger.state_dict(), folder / _WEIGHTS)
    loaded.vocabulary.tokenizer.save_pretrained(folder)


def save_adapter(
    tagger: Tagger, folder: Path, description: Description, card: str, base: str, settings: LoraSettings
) -> None:
    """Write a tagger's LoRA weights and heads into `folder`, with its `description` and its model `card`.

    `base` names the model under the adapter, and `settings` are those that it was trained with.
    """
    _save_common(tagger, folder, description, card)
    lora.save_adapter(tagger, folder, carry_base(base, locate(base), folder), settings, HEADS)


def _save_common(tagger: Any, folder: Path, description: Description, card: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tagger.config.save_pretrained(folder)
    description.write(folder)
    (folder / "README.md").write_text(card, encoding="utf-8")
