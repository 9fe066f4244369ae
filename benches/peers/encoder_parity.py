"""Compares encoders' tokens and states with those of transformers."""

import argparse

import numpy as np
from worker import ARTICLE, MINILM, pair, sample


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=[MINILM], help="hub ids or folders")
    parser.add_argument("--tokens", type=int, nargs="+", default=[37, 512])
    args = parser.parse_args()

    text = " ".join(ARTICLE.read_text().split()) + " Café, naïve, 한강, 東京."
    for model in args.models:
        workers = pair(model)
        assert workers[0].ask("tokenize", text) == workers[1].ask("tokenize", text), "other tokens"
        for length in args.tokens:
            given = sample(workers[0], length)
            ours, theirs = (np.array(worker.ask("states", given)) for worker in workers)
            gap = np.abs(ours - theirs).max()
            relative = gap / np.abs(theirs).max()
            print(
                f"{model}, {length} tokens: largest difference {gap:.1e}, relative {relative:.1e}"
            )


if __name__ == "__main__":
    main()
