"""Checks an encoder against transformers: its tokens, its states and the time of a forward pass."""

import argparse

import torch
from transformers import AutoModel, AutoTokenizer
from worker import ARTICLE, MINILM, Worker, folder_of, in_turns, timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default=MINILM, help="a hub id or a folder")
    parser.add_argument("--tokens", type=int, nargs="+", default=[37, 512])
    parser.add_argument("--runs", type=int, default=15)
    args = parser.parse_args()

    folder = folder_of(args.model)
    ours, theirs = Worker(folder), AutoModel.from_pretrained(folder).eval()
    text = ARTICLE.read_text() * 12 + "Café, naïve, 한강, 東京."
    tokenizer = AutoTokenizer.from_pretrained(folder)
    body = tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]
    assert ours.ask("tokenize", text) == body, "the tokens differ"

    torch.set_grad_enabled(False)
    for length in args.tokens:
        compare(ours, theirs, [tokenizer.cls_token_id, *body[: length - 1]], args.runs)


def compare(ours: Worker, theirs: torch.nn.Module, tokens: list[int], runs: int) -> None:
    ids = torch.tensor([tokens])
    expected = theirs(ids).last_hidden_state[0]
    gap = (torch.tensor(ours.ask("states", tokens)) - expected).abs().max()
    mine, peer = in_turns(
        runs, lambda: ours.ask("forward", tokens), lambda: timed(lambda: theirs(ids))
    )
    print(
        f"{len(tokens)} tokens: largest difference {gap:.1e} "
        f"({gap / expected.abs().max():.1e} of the largest state); "
        f"mrcsum {1000 * mine:.1f} ms, PyTorch {1000 * peer:.1f} ms, {peer / mine:.2f}x"
    )


if __name__ == "__main__":
    main()
