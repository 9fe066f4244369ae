"""Extractive summaries of any document, and the sentences that answer a question.

>>> import mrcsum
>>> print(mrcsum.Model.load("lead").summarize("The pier closed. Gulls sat on it.", sentences=1))
The pier closed.
"""

from ._model import Model, Passage
from ._native import VERSION
from ._summary import Sentence, Summary
from ._tools import Keyword, Labels, Score, keywords, oracle, rouge
from .errors import DownloadError, Error, FileError, InputError, ModelError, SettingError

__version__ = VERSION
__all__ = [
    "DownloadError",
    "Error",
    "FileError",
    "InputError",
    "Keyword",
    "Labels",
    "Model",
    "ModelError",
    "Passage",
    "Score",
    "Sentence",
    "SettingError",
    "Summary",
    "keywords",
    "oracle",
    "rouge",
]
