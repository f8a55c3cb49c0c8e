"""A masked language model in the style of MacBERT4CSC, which reads a sentence and rewrites it in place."""

from collections.abc import Sequence
from threading import Lock

import torch

from zhupi.gec.tokens import is_writable
from zhupi.models.batching import by_length
from zhupi.models.chat import Answer
from zhupi.models.folder import LoadedModel
from zhupi.models.pretrained import max_tokens

_CPU_SENTENCES = 16


class MaskedModel:
    """Puts the likeliest token in the place of each hanzi or mark, if it is one too. Nothing is masked."""

    def __init__(self, loaded: LoadedModel) -> None:
        self._model, self._tokenizer = loaded
        # Encoding changes the tokenizer's settings, so threads take turns.
        self._encoding = Lock()

    @torch.inference_mode()
    def __call__(self, sentences: Sequence[str]) -> list[Answer]:
        """Returns for each sentence a text of the same length."""
        return by_length(sentences, self._answers, self._model.device, _CPU_SENTENCES)

    def can_read(self, char: str) -> bool:
        """Whether the character is in the model's vocabulary."""
        with self._encoding:
            return self._tokenizer.unk_token_id not in self._tokenizer.encode(char, add_special_tokens=False)

    def _answers(self, sentences: list[str]) -> list[Answer]:
        with self._encoding:
            encoded = self._tokenizer(
                sentences,
                padding=True,
                truncation=True,
                max_length=max_tokens(self._tokenizer, self._model.config),
                return_offsets_mapping=True,
                return_tensors="pt",
            )
        offsets = encoded.pop("offset_mapping").tolist()
        best = self._model(**encoded.to(self._model.device)).logits.float().softmax(-1).max(-1)
        answers = []
        for row, sentence in enumerate(sentences):
            characters = list(sentence)
            probabilities = [1.0] * (len(sentence) + 1)
            tokens = self._tokenizer.convert_ids_to_tokens(best.indices[row].tolist())
            for (start, end), token, probability in zip(
                offsets[row], tokens, best.values[row].tolist(), strict=True
            ):
                if end == start + 1 and is_writable(sentence[start]) and is_writable(token):
                    characters[start] = token
                    probabilities[start] = probability
            answers.append(Answer("".join(characters), probabilities))
        return answers
