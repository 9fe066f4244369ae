"""Times an encoder's forward pass or training step against PyTorch's."""

import argparse
import json
from functools import partial
from pathlib import Path

from worker import MINILM, folder_of, in_turns, pair, sample


def forward_gflop(model: str, length: int, globals_count: int) -> float:
    """The multiplications and additions of the matrix products alone."""
    config = json.loads(Path(folder_of(model), "config.json").read_text())
    width, keys, projections = config["hidden_size"], length, 4
    if config["model_type"] == "longformer":
        keys, projections = min(length, config["attention_window"][0] + 1) + 2 * globals_count, 6
    per_token = width * (projections * width + 2 * config["intermediate_size"] + 2 * keys)
    return float(2 * per_token * length * config["num_hidden_layers"] / 1e9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default=MINILM, help="a hub id or a folder")
    parser.add_argument("--tokens", type=int, default=512)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--train", action="store_true", help="with dropout, clipping and AdamW")
    parser.add_argument("--checkpointing", action="store_true")
    args = parser.parse_args()

    workers = pair(args.model, *["--train"] * args.train, *["--checkpointing"] * args.checkpointing)
    given, task = sample(workers[0], args.tokens), "train" if args.train else "forward"
    seconds = in_turns(args.runs, *(partial(worker.ask, task, given) for worker in workers))
    gflop = forward_gflop(args.model, args.tokens, len(given["globals"])) * (3 if args.train else 1)
    for name, worker, time in zip(["mrcsum", "PyTorch"], workers, seconds, strict=True):
        memory = worker.peak_megabytes()
        print(f"{name}: {1000 * time:.0f} ms, {gflop / time:.0f} GFLOP/s, {memory:.0f} MB")
    peak = workers[0].ask("peak", 2) or float("nan")
    print(f"ratio {seconds[1] / seconds[0]:.2f}; two threads peak at {peak:.0f} GFLOP/s")


if __name__ == "__main__":
    main()
