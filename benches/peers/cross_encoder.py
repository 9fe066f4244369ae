"""A cross-encoder on each question and sentence, under ONNX Runtime.

    cross_encoder.py CORPUS > scores.jsonl    its scores, in the shape of `summarize --format json`
    cross_encoder.py CORPUS --race 100        its speed against `focus` on that many questions

CORPUS is JSON Lines of {id, question, sentences}. Scores are in fp32, and a race is also against
int8. The session is loaded before its clock starts, and mrcsum's time is the whole process.
"""

import argparse
import json
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import quantize_dynamic
from tokenizers import Tokenizer
from transformers import AutoModelForSequenceClassification
from worker import RELEASE, in_turns, timed

# Pairs of like length share a batch, so that little of it is padding.
BATCH = 8


def export(name: str, path: str) -> None:
    model = AutoModelForSequenceClassification.from_pretrained(name, attn_implementation="eager")
    names = ["input_ids", "attention_mask", "token_type_ids"]
    ones = torch.ones(2, 8, dtype=torch.long)
    example = (ones, torch.tril(ones, 5), torch.zeros_like(ones))
    axes = {name: {0: "pairs", 1: "tokens"} for name in names}
    torch.onnx.export(model, example, path, input_names=names, dynamic_axes=axes, dynamo=False)


class CrossEncoder:
    def __init__(self, model: str, threads: int, int8: bool = False) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(512)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        with tempfile.TemporaryDirectory() as folder:
            path = f"{folder}/model.onnx"
            export(model, path)
            if int8:
                quantize_dynamic(path, path)
            self.session = onnxruntime.InferenceSession(path, options)

    def scores(self, record: dict[str, Any]) -> list[float]:
        pairs = [(record["question"], sentence) for sentence in record["sentences"]]
        encodings = self.tokenizer.encode_batch(pairs)
        order = sorted(range(len(pairs)), key=lambda index: len(encodings[index]))
        scores = np.zeros(len(pairs))
        for start in range(0, len(order), BATCH):
            rows = order[start : start + BATCH]
            batch = [encodings[index] for index in rows]
            for encoding in batch:
                encoding.pad(len(batch[-1]))
            inputs = {
                "input_ids": [one.ids for one in batch],
                "attention_mask": [one.attention_mask for one in batch],
                "token_type_ids": [one.type_ids for one in batch],
            }
            arrays = {name: np.array(values) for name, values in inputs.items()}
            scores[rows] = self.session.run(None, arrays)[0][:, 0]
        return [float(score) for score in scores]

    def score_all(self, records: list[dict[str, Any]]) -> None:
        for record in records:
            self.scores(record)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--peer", default="cross-encoder/ms-marco-MiniLM-L6-v2")
    parser.add_argument("--race", type=int, metavar="QUESTIONS")
    parser.add_argument("--model", default="focus")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()

    peer = CrossEncoder(args.peer, args.threads)
    lines = args.corpus.read_bytes().splitlines()[: args.race]
    records = [json.loads(line) for line in lines]
    if args.race is None:
        for record in records:
            sentences = [{"score": score} for score in peer.scores(record)]
            print(json.dumps({"id": str(record["id"]), "sentences": sentences}), flush=True)
        return
    command = [RELEASE / "mrcsum", "summarize", "-m", args.model, "--threads", str(args.threads)]
    ours = partial(
        subprocess.run, command, input=b"\n".join(lines), capture_output=True, check=True
    )
    peers = {"fp32": peer, "int8": CrossEncoder(args.peer, args.threads, int8=True)}
    works = [partial(timed, partial(one.score_all, records)) for one in peers.values()]
    mine, *theirs = in_turns(3, partial(timed, ours), *works)
    print(f"mrcsum {len(records) / mine:.2f} questions a second")
    for name, seconds in zip(peers, theirs, strict=True):
        print(f"ONNX Runtime {name} {len(records) / seconds:.2f}, ratio {seconds / mine:.2f}")


if __name__ == "__main__":
    main()
