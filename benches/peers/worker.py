"""Drives `peer-worker`, and times it in turns with a peer."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download

ROOT = Path(__file__).resolve().parents[2]
RELEASE = ROOT / "target" / "release"
ARTICLE = ROOT / "examples" / "data" / "article.txt"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def folder_of(model: str) -> str:
    """A model's folder, downloaded if `model` is a hub id."""
    if Path(model).is_dir():
        return model
    return str(
        snapshot_download(model, allow_patterns=["config.json", "tokenizer*", "model.safetensors"])
    )


class Worker:
    """mrcsum's encoder in a process of its own."""

    def __init__(self, folder: str, *flags: str) -> None:
        self.process = subprocess.Popen(
            [RELEASE / "peer-worker", folder, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def ask(self, task: str, argument: object) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({task: argument}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(runs: int, *contenders: Callable[[], float]) -> list[float]:
    """Each contender's median seconds, after one round of warm-up."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(runs + 1):
        for contender, own in zip(contenders, times, strict=True):
            # The thread pool of the one before spins for a while.
            time.sleep(0.25)
            own.append(contender())
    return [statistics.median(own[1:]) for own in times]
