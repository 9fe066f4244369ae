"""What the LangChain and LlamaIndex adapters share."""

from typing import Any

from ._model import Model
from ._summary import Sentence


def prune(
    model: Model, texts: list[str], question: str | None, **length: Any
) -> list[tuple[int, str, float]]:
    """For each text with a selected sentence: its place, those sentences, and their best score."""
    if not any(text.strip() for text in texts):
        return []
    kept: dict[int, list[Sentence]] = {}
    for sentence in model.summarize(texts, question=question, **length).selected:
        kept.setdefault(int(sentence.source or 0), []).append(sentence)
    return [
        (place, "\n".join(one.text for one in own), max(one.score for one in own))
        for place, own in kept.items()
    ]
