"""Keywords, ROUGE and oracle labels."""

from typing import Literal, NamedTuple

from . import _native
from ._model import Model


class Keyword(NamedTuple):
    text: str
    score: float


class Score(NamedTuple):
    """Each from 0 to 1."""

    precision: float
    recall: float
    f1: float


class Labels(NamedTuple):
    """A text's sentences, where each is in it, the indices of the best, and any soft targets."""

    sentences: list[str]
    spans: list[tuple[int, int]]
    extract: list[int]
    targets: list[float] | None


def keywords(text: str, count: int = 5, *, model: Model | None = None) -> list[Keyword]:
    """The best keywords by TextRank, or by KeyBERT over the encoder of `model`."""
    found = _native.keywords(text, count, None if model is None else model._native)
    return [Keyword(*keyword) for keyword in found]


def rouge(reference: str, candidate: str, *, stem: bool = True) -> dict[str, Score]:
    """`rouge1`, `rouge2`, `rougeL` and `rougeLsum`, for which the texts have a sentence a line."""
    return {name: Score(*parts) for name, parts in _native.rouge(reference, candidate, stem)}


def oracle(
    text: str,
    summary: str,
    *,
    method: Literal["greedy", "beam", "intro-guided", "intro-guided-rouge1", "soft"] = "greedy",
    max_sentences: int | None = None,
) -> Labels:
    """The sentences of `text` that best stand for `summary`, as `mrcsum label` picks them."""
    return Labels(*_native.oracle(text, summary, method, max_sentences))
