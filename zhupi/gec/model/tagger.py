"""One model for all four systems: an encoder, a label head and a detection head."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn
from transformers import PretrainedConfig, PreTrainedModel
from transformers.utils import ModelOutput

from zhupi.gec.model.choices import Tags
from zhupi.gec.model.description import Architecture
from zhupi.gec.model.heads import (
    DetectionHead,
    LinearLabelHead,
    MaskedLanguageHead,
    TiedLabelHead,
    Transform,
)
from zhupi.gec.model.loss import focal, picked, smoothed
from zhupi.gec.model.packing import encode
from zhupi.training.task import IGNORED


class TaggerConfig(PretrainedConfig):
    """A tagger's config.json: the encoder's own settings, and the `Architecture` under `tagger`."""

    model_type = "zhupi-tagger"

    def __init__(
        self,
        encoder_settings: dict[str, Any] | None = None,
        tagger: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        self.encoder_settings = encoder_settings or {}
        self.tagger = tagger or {}
        super().__init__(**kwargs)


@dataclass
class TaggerOutput(ModelOutput):
    """The result of a training pass, which is only the loss."""

    loss: Tensor | None = None


class Tagger(PreTrainedModel):
    """An `encoder` with the label head and the detection head that `config` describes."""

    config_class = TaggerConfig
    _supports_sdpa = True

    def __init__(self, config: TaggerConfig, encoder: Any) -> None:
        super().__init__(config)
        self.shape = shape = Architecture.model_validate(config.tagger)
        self.encoder: Any = encoder
        # The pooler would get no gradient, which data-parallel training refuses.
        self.encoder.pooler = None
        width = self.encoder.config.hidden_size
        self.dropout = nn.Dropout(shape.dropout)
        self.label_head: LinearLabelHead | TiedLabelHead
        self.masked_lm = None
        if shape.characters:
            embedding_width = self.encoder.get_input_embeddings().embedding_dim
            sizes = width, embedding_width, getattr(self.encoder.config, "layer_norm_eps", 1e-12)
            self.masked_lm = MaskedLanguageHead(Transform(*sizes), embedding_width, len(shape.characters))
            self.label_head = TiedLabelHead(*sizes, shape.characters, shape.character_ids)
        else:
            self.label_head = LinearLabelHead(width, shape.labels)
        self.detection_head = DetectionHead(
            width, shape.detection_classes, shape.decoupled, shape.scale_attention
        )
        self.post_init()

    def init_weights(self) -> None:
        """The encoder arrives pretrained or initialises itself, and the heads keep torch's defaults."""

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        labels: Tensor,
        errors: Tensor,
        position_ids: Tensor | None = None,
        gamma: Tensor | None = None,
    ) -> TaggerOutput:
        """Return the loss (equation 7), as a mean over the tagged tokens.

        `labels` holds the label head's two numbers for each token. `errors` holds 1 for a token in error, 0
        for a correct one, and `IGNORED` where there is no tag. Packed rows need `position_ids`, and `gamma`
        overrides the model's own.
        """
        output, mask = encode(self.encoder, input_ids, attention_mask, position_ids)
        hidden = output.last_hidden_state
        tagged = errors != IGNORED
        focus = self.shape.gamma if gamma is None else gamma
        log_p, log_classes = self.label_head(
            self.dropout(hidden[tagged]), input_ids[tagged], labels[tagged], *self._tied_to
        )
        tagging = smoothed(focal(log_p, focus), log_classes, self.shape.label_smoothing)
        log_errors = self.detection_head(hidden, mask)[tagged]
        detection = focal(picked(log_errors, errors[tagged]), focus)
        return TaggerOutput(loss=(tagging + self.shape.detection_weight * detection).mean())

    def choose(
        self, input_ids: Tensor, attention_mask: Tensor, tagged: Tensor, keep_bias: float
    ) -> Tags[Tensor]:
        """Return the tags of the tokens that `tagged` marks.

        Edits are scored only where one may beat KEEP's probability plus `keep_bias`.
        """
        hidden = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        errors = self.detection_head(hidden, attention_mask.bool())[tagged][:, 1].exp()
        choices = self.label_head.choose(hidden[tagged], input_ids[tagged], keep_bias, *self._tied_to)
        shares = attention_mask / attention_mask.sum(1, keepdim=True)
        return Tags(choices, errors, (hidden.float() * shares[..., None]).sum(1))

    @property
    def _tied_to(self) -> tuple[Any, ...]:
        # Kept apart from the label head, which adapters save whole.
        return () if self.masked_lm is None else (self.masked_lm,)
