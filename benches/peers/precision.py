"""How near an encoder's states stay to f32 under each integer precision, and how fast it runs."""

import argparse
from functools import partial

import numpy as np
from worker import MINILM, RELEASE, Worker, folder_of, in_turns, sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=[MINILM], help="hub ids or folders")
    parser.add_argument("--tokens", type=int, default=256)
    args = parser.parse_args()

    for model in args.models:
        names = ["f32", "int8", "auto"]
        program = str(RELEASE / "peer-worker")
        workers = [Worker(program, folder_of(model), f"--{name}") for name in names]
        given = sample(workers[0], args.tokens)
        states = np.array([worker.ask("states", given) for worker in workers])
        states /= np.linalg.norm(states, axis=2, keepdims=True)
        seconds = in_turns(3, *(partial(worker.ask, "forward", given) for worker in workers))
        for name, own, time in zip(names, states, seconds, strict=True):
            cosine = (own * states[0]).sum(axis=1).mean()
            print(f"{model}, {name}: mean cosine {cosine:.4f}, {1000 * time:.0f} ms")


if __name__ == "__main__":
    main()
