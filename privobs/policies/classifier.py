"""Tells what kind of document a page is, in any of the supported languages, with numpy alone."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from privobs.pages.page import Page
from privobs.policies.features import Features, features

KINDS = ("privacy", "terms", "cookies", "imprint", "other")
WEIGHTS = "documents.npz"


@dataclass(frozen=True)
class Classification:
    probabilities: dict[str, float]

    @property
    def kind(self) -> str:
        return max(self.probabilities, key=self.probabilities.__getitem__)

    @property
    def confidence(self) -> float:
        return self.probabilities[self.kind]


@dataclass(frozen=True)
class Model:
    """Two linear layers. The first scores the wording; the second weighs those scores against the document's shape."""

    wording: NDArray[np.int8]  # a row a hashed column, a column a kind
    mixing: NDArray[np.float32]  # a row a score or measure of shape, then the bias

    @classmethod
    def load(cls, data: bytes) -> Self:
        with np.load(BytesIO(data), allow_pickle=False) as arrays:
            return cls(arrays["wording"], arrays["mixing"])

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez_compressed(file, wording=self.wording, mixing=self.mixing)

    def classify(self, seen: Features) -> Classification:
        scores = seen.values @ self.wording.take(seen.columns, axis=0)
        logits = np.concatenate([scores, seen.shape, [1]]) @ self.mixing
        odds = np.exp(logits - logits.max())
        return Classification(dict(zip(KINDS, (odds / odds.sum()).tolist(), strict=True)))


@cache
def model() -> Model:
    return Model.load(files("privobs.models").joinpath(WEIGHTS).read_bytes())


_classified: WeakKeyDictionary[Page, Classification] = WeakKeyDictionary()


def classify(page: Page) -> Classification:
    """Computed once a page. Raises UnreadableError for a PDF that cannot be read."""
    if page not in _classified:
        _classified[page] = model().classify(features(page.content, page.title))
    return _classified[page]
