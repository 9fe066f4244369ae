"""Runs mrcsum and its peers, each in a process of its own, and times them in turns."""

import json
import os
import statistics
import subprocess
import sys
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
    files = ["config.json", "tokenizer*", "model.safetensors"]
    return str(snapshot_download(model, allow_patterns=files))


class Worker:
    """A process that answers a line of JSON with a line of JSON."""

    def __init__(self, *command: str) -> None:
        pipe = subprocess.PIPE
        # As the `mrcsum` binary sets it for itself.
        environment = os.environ | {"CANDLE_NUM_THREADS": "1"}
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, text=True, env=environment
        )

    def ask(self, task: str, argument: object) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps({task: argument}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def peak_megabytes(self) -> float:
        """The most resident memory so far, as Linux counts it."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def pair(model: str, *flags: str) -> tuple[Worker, Worker]:
    """mrcsum's and PyTorch's workers for one encoder."""
    folder, script = folder_of(model), str(Path(__file__).with_name("torch_worker.py"))
    return (
        Worker(str(RELEASE / "peer-worker"), folder, *flags),
        Worker(sys.executable, script, folder, *flags),
    )


def sample(worker: Worker, length: int) -> dict[str, list[int]]:
    """Tokens of the sample article, with a global one about as often as a sentence starts."""
    tokens = worker.ask("tokenize", ARTICLE.read_text() * 12)[:length]
    return {"tokens": tokens, "globals": list(range(0, length, 32))}


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(runs: int, *contenders: Callable[[], float], pause: float = 0.25) -> list[float]:
    """Each contender's median seconds, after one round of warm-up."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(runs + 1):
        for contender, own in zip(contenders, times, strict=True):
            # The thread pool of the one before spins for a while.
            time.sleep(pause)
            own.append(contender())
    return [statistics.median(own[1:]) for own in times]
