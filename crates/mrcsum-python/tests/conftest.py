import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import mrcsum
import pytest

ROOT = Path(__file__).parents[3]
DATA = ROOT / "examples/data"
ARTICLE = (DATA / "article.txt").read_text(encoding="utf-8")
PASSAGES = [
    "Gulls nest on the pier 🐦. They leave in May.",
    "",
    "The café is shut. The council pays for the repairs. Work starts in June.",
]
QUESTION = "Who pays for the repairs?"


def command(*arguments: object, text: str | None = None) -> subprocess.CompletedProcess[str]:
    line = [sys.executable, "-m", "mrcsum", *map(str, arguments)]
    return subprocess.run(line, input=text, capture_output=True, encoding="utf-8")


def printed(*arguments: object, record: object = None) -> Any:
    """The command's one line of JSON."""
    done = command(*arguments, text=json.dumps(record) + "\n")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(scope="session")
def lite() -> mrcsum.Model:
    return mrcsum.Model.load("lite")


@pytest.fixture(scope="session")
def bm25() -> mrcsum.Model:
    return mrcsum.Model.load("bm25")
