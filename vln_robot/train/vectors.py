"""Pretrained word vectors."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from vln_robot.core.errors import VlnError
from vln_robot.train.optimise import Run


class WordModel:
    """A sentence-embedding model, given one word at a time."""

    def __init__(self, run: Run, name: str) -> None:
        from transformers import AutoModel, AutoTokenizer

        try:
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            self._model = (
                AutoModel.from_pretrained(name, use_safetensors=True).to(run.device).eval()
            )
        except (OSError, ValueError) as error:
            raise VlnError(
                f"cannot load the word model {name} from huggingface.co: "
                "check the name and the connection, or name a folder that holds the model"
            ) from error
        self._run = run

    def whole_words(self) -> list[str]:
        """The plain words that the model has a token for."""
        return sorted(
            w for w in self._tokenizer.get_vocab() if w.isascii() and w.isalnum() and w == w.lower()
        )

    def vectors(self, words: Sequence[str]) -> Tensor:
        """(len(words), D), of unit length."""
        parts = []
        with torch.no_grad(), self._run.autocast():
            for start in range(0, len(words), 256):
                inputs = self._tokenizer(
                    list(words[start : start + 256]), return_tensors="pt", padding=True
                )
                hidden = self._model(**inputs.to(self._run.device)).last_hidden_state.float()
                parts.append((hidden * inputs["attention_mask"][..., None]).sum(1).cpu())
        return F.normalize(torch.cat(parts), dim=1)


def principal(vectors: Tensor, size: int) -> Tensor:
    """(N, D) -> (N, size): the main components, scaled to a deviation of 1."""
    centred = vectors - vectors.mean(0)
    reduced = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:size].T
    return reduced / reduced.std()
