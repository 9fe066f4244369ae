"""Loading a model, and asking it for summaries."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeAlias, overload

from . import _native
from ._summary import Summary
from .errors import Error, InputError, SettingError

Passage: TypeAlias = str | Mapping[str, Any]
"""A text, or `{"text": ..., "id": ..., "title": ...}`, whose id is by default its place from 0."""

Text: TypeAlias = str | Iterable[Passage]
Path: TypeAlias = str | os.PathLike[str]
Arguments: TypeAlias = tuple[str, str | None, bool, str | None]


class Model:
    """A loaded summarizer. Threads can share it, and it can be pickled."""

    def __init__(self, arguments: Arguments) -> None:
        """Use `Model.load`."""
        if not isinstance(arguments, tuple):
            raise TypeError(f"a model is made by Model.load({arguments!r})")
        self._native, self._arguments = _native.Model(*arguments), arguments

    @classmethod
    def load(
        cls,
        name: Path = "auto",
        *,
        encoder: Path | None = None,
        read_all: bool = False,
        budget_tokenizer: Path | None = None,
    ) -> Model:
        """Loads a model by its name, or a folder that `mrcsum train` wrote.

        `encoder` is a folder that `mrcsum fetch --output` wrote. `read_all` has the encoder read
        all of a very long document. `budget_tokenizer` is a `tokenizer.json` or a hub model that
        counts `tokens=`. A download is first announced through the logger `mrcsum`.
        """
        folder = None if encoder is None else os.path.abspath(encoder)
        counter = None if budget_tokenizer is None else os.fspath(budget_tokenizer)
        # Only a bare string can be a built-in name.
        if not isinstance(name, str) or os.path.dirname(name):
            name = os.path.abspath(name)
        return cls((name, folder, read_all, counter))

    @property
    def name(self) -> str:
        return self._native.name()

    def summarize(
        self,
        text: Text,
        *,
        question: str | None = None,
        title: str | None = None,
        sentences: int | None = None,
        words: int | None = None,
        tokens: int | None = None,
        ratio: float | None = None,
        threshold: float | None = None,
        by_section: bool = False,
    ) -> Summary:
        """Summarizes a text, or several passages as one, or keeps what answers `question`.

        Give at most one length: exactly so many `sentences`, at most so many `words` or `tokens`,
        a `ratio` of the sentences, or all whose score reaches `threshold`. Without one the model
        chooses. `by_section` gives that length to each top-level section.

        A passage is a string, or a mapping with a `text` and perhaps an `id` and a `title`.
        """
        request = ("text", _source(text), question, title)
        lengths = _lengths(sentences, words, tokens, ratio, threshold)
        return _summary(self._native.summarize([request], lengths, by_section, False)[0])

    def summarize_file(
        self,
        path: Path,
        *,
        encoding: str | None = None,
        question: str | None = None,
        title: str | None = None,
        sentences: int | None = None,
        words: int | None = None,
        tokens: int | None = None,
        ratio: float | None = None,
        threshold: float | None = None,
        by_section: bool = False,
    ) -> Summary:
        """The same for a file with one document, such as a PDF. Offsets index `texts[None]`."""
        request = ("", (os.fspath(path), encoding), question, title)
        lengths = _lengths(sentences, words, tokens, ratio, threshold)
        return _summary(self._native.summarize([request], lengths, by_section, False)[0])

    @overload
    def summarize_batch(
        self,
        texts: Iterable[Text],
        *,
        question: str | Iterable[str | None] | None = None,
        return_exceptions: Literal[False] = False,
        **length: float | None,
    ) -> list[Summary]: ...

    @overload
    def summarize_batch(
        self,
        texts: Iterable[Text],
        *,
        question: str | Iterable[str | None] | None = None,
        return_exceptions: bool,
        **length: float | None,
    ) -> list[Summary | Error]: ...

    def summarize_batch(
        self,
        texts: Iterable[Text],
        *,
        question: str | Iterable[str | None] | None = None,
        return_exceptions: bool = False,
        **length: Any,
    ) -> list[Summary] | list[Summary | Error]:
        """Summarizes each text on all cores, in order, at a length as `summarize` takes it.

        `question` is one for all, or one for each. With `return_exceptions`, a text that fails
        gives its exception in its place.
        """
        if isinstance(texts, str | Mapping):
            raise TypeError("summarize_batch takes a list of texts, and summarize takes one")
        texts = list(texts)
        is_shared = question is None or isinstance(question, str)
        questions: list[Any] = [question] * len(texts) if is_shared else list(question or [])
        if len(questions) != len(texts):
            raise SettingError(f"there are {len(questions)} questions for {len(texts)} texts")
        requests: list[Any] = []
        refused: dict[int, Error] = {}
        for place, text in enumerate(texts):
            try:
                requests.append((f"texts[{place}]", _source(text), questions[place], None))
            except (TypeError, Error) as cause:
                refused[place] = InputError(f"texts[{place}]: {cause}")
                if not return_exceptions:
                    raise refused[place] from None
        done = iter(self._native.summarize(requests, _lengths(**length), False, return_exceptions))
        results = (refused.get(place) or next(done) for place in range(len(texts)))
        return [one if isinstance(one, Error) else Summary(one) for one in results]

    def __repr__(self) -> str:
        return f"<mrcsum.Model {self.name}>"

    @cached_property
    def _checksum(self) -> str:
        return _native.Model.checksum(self._arguments[0])

    def __reduce__(self) -> tuple[Callable[[Arguments, str], Model], tuple[Arguments, str]]:
        return _reload, (self._arguments, self._checksum)


# A pool sends its model anew with each chunk of work. The checksum tells a retrained one from it,
# here and in the fingerprints of `datasets`.
@lru_cache(maxsize=4)
def _reload(arguments: Arguments, checksum: str) -> Model:
    return Model(arguments)


def _summary(outcome: _native.Outcome | Error) -> Summary:
    if isinstance(outcome, Error):
        raise outcome
    return Summary(outcome)


def _lengths(
    sentences: int | None = None,
    words: int | None = None,
    tokens: int | None = None,
    ratio: float | None = None,
    threshold: float | None = None,
) -> tuple[int | None, int | None, int | None, float | None, float | None]:
    for name, count in ("sentences", sentences), ("words", words), ("tokens", tokens):
        if count is not None and not hasattr(count, "__index__"):
            raise TypeError(f"{name} must be an integer, not {count!r}")
    return sentences, words, tokens, ratio, threshold


def _unicode(text: str) -> str:
    try:
        text.isascii() or text.encode()
    except UnicodeEncodeError as cause:
        raise InputError(f"character {cause.start} is half of a surrogate pair") from None
    return text


def _source(text: Text) -> str | list[tuple[str, str, str]]:
    if isinstance(text, str):
        if len(text) < 256 and os.path.isfile(text):
            warnings.warn(f"{text!r} is taken as text; summarize_file reads a file", stacklevel=3)
        return _unicode(text)
    if isinstance(text, bytes | Mapping) or not isinstance(text, Iterable):
        raise TypeError(f"expected a string or a list of passages, not {type(text).__name__}")
    passages = {}
    for place, passage in enumerate(text):
        fields = passage if isinstance(passage, Mapping) else {"text": passage}
        name = str(place if fields.get("id") is None else fields["id"])
        if not isinstance(fields.get("text"), str):
            raise TypeError(f"passage {place} is neither a string nor a mapping with a `text`")
        if name in passages:
            raise InputError(f"two passages have the id `{name}`")
        passages[name] = (name, fields.get("title") or "", _unicode(fields["text"]))
    return list(passages.values())
