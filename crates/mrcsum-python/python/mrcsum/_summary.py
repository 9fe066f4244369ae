"""A summary, with the fields of the command line's JSON."""

import copy
import html
import json
from functools import cached_property
from typing import Any, NamedTuple

from . import _native


class Sentence(NamedTuple):
    """A sentence of the document. `start` and `end` index the string that it came from."""

    index: int  # type: ignore[assignment]
    text: str
    start: int
    end: int
    score: float
    rank: int
    selected: bool
    section: str | None
    supports: int | None
    source: str | None
    page: int | None = None
    speaker: str | None = None
    time: float | None = None


class Summary:
    """Every sentence with its score. As a string it is the selected ones, one a line."""

    # Most callers only want the string, so the rest is converted when it is first asked for.
    def __init__(self, outcome: _native.Outcome) -> None:
        self._outcome = outcome
        self.text = str(outcome)
        """The selected sentences, one a line. It is empty where nothing answers a question."""

    @cached_property
    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = json.loads(self._outcome.json())
        for sentence, span in zip(fields["sentences"], self._outcome.spans(), strict=True):
            sentence["start"], sentence["end"] = span
        return fields

    @cached_property
    def texts(self) -> dict[str | None, str]:
        """What offsets index, by a sentence's `source`. A file's text is under `None`."""
        return dict(self._outcome.texts())

    @cached_property
    def sentences(self) -> list[Sentence]:
        """Every sentence of the document, in order."""
        return [Sentence(**sentence) for sentence in self._fields["sentences"]]

    @property
    def selected(self) -> list[Sentence]:
        """The sentences of the summary, in order."""
        return [sentence for sentence in self.sentences if sentence.selected]

    @property
    def model(self) -> str:
        """The model that was used, never `auto`."""
        return self._fields["model"]

    @property
    def title(self) -> str | None:
        """The document's title."""
        return self._fields["title"]

    @property
    def query(self) -> str | None:
        """The question, the title or the keywords that guided it."""
        return self._fields["query"]

    @property
    def answered(self) -> float | None:
        """The probability that the text answers the question, if one was asked."""
        return self._fields["answered"]

    @property
    def warnings(self) -> list[str]:
        """What was doubtful about the document or its summary."""
        return self._fields["warnings"]

    def to_dict(self) -> dict[str, Any]:
        """The command line's JSON, but with Python's offsets."""
        return copy.deepcopy(self._fields)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<mrcsum.Summary by {self.model}: {self.text!r}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Summary) and self._fields == other._fields

    def __getstate__(self) -> dict[str, Any]:
        return {"_fields": self._fields, "texts": self.texts, "text": self.text}

    def _repr_html_(self) -> str:
        """For notebooks: each text, with the selected sentences marked."""
        parts, selected = [], self.selected
        for source, text in self.texts.items():
            marked, at = "" if source is None else f"<b>[{html.escape(source)}]</b> ", 0
            for one in (one for one in selected if one.source == source):
                marked += f'{html.escape(text[at : one.start])}<mark title="{one.score:.2f}">'
                marked += f"{html.escape(text[one.start : one.end])}</mark>"
                at = one.end
            parts.append(f"<p>{marked}{html.escape(text[at:])}</p>")
        # Without those classes, a notebook takes text between two dollar signs for a formula.
        style = "white-space: pre-wrap; max-height: 30em; overflow: auto"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(parts)}</div>'
