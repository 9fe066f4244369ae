"""Times the whole `mrcsum summarize` process against ONNX Runtime only encoding the same text.

The session is loaded and the text is tokenized before its clock starts. Both read windows of 256
tokens. Other flags, such as `--precision f32`, go to mrcsum.
"""

import argparse
import gzip
import itertools
import json
import subprocess
from functools import partial

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from worker import MINILM, RELEASE, in_turns, timed

PEERS = {"fp32": "onnx/model.onnx", "int8": "onnx/model_quantized.onnx"}


def pieces(texts: list[str]) -> list[list[int]]:
    """Each text in pieces of up to 256 tokens, markers included."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    start, end = tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]")
    assert start is not None and end is not None
    bodies = [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]
    return [[start, *body[i : i + 254], end] for body in bodies for i in range(0, len(body), 254)]


def encode(session: onnxruntime.InferenceSession, sequences: list[list[int]]) -> None:
    for sequence in sequences:
        ids = np.array([sequence], dtype=np.int64)
        session.run(None, {"input_ids": ids, "attention_mask": ids**0, "token_type_ids": 0 * ids})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="gzipped JSON Lines")
    parser.add_argument("--articles", type=int, default=40)
    parser.add_argument("--runs", type=int, default=3)
    args, flags = parser.parse_known_args()

    with gzip.open(args.corpus) as corpus:
        lines = list(itertools.islice(corpus, args.articles))
    sequences = pieces([json.loads(line)["text"] for line in lines])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2
    files = [hf_hub_download("Xenova/all-MiniLM-L6-v2", name) for name in PEERS.values()]
    sessions = [onnxruntime.InferenceSession(file, options) for file in files]
    peers = [partial(encode, session, sequences) for session in sessions]
    command = [str(RELEASE / "mrcsum"), "summarize", "--model", "news", "--threads", "2", *flags]
    ours = partial(subprocess.run, command, input=b"".join(lines), capture_output=True, check=True)

    mine, *theirs = in_turns(
        args.runs, partial(timed, ours), *(partial(timed, one) for one in peers)
    )
    print(f"mrcsum {mine:.2f} s")
    for name, seconds in zip(PEERS, theirs, strict=True):
        print(f"ONNX Runtime {name} {seconds:.2f} s, ratio {seconds / mine:.2f}")


if __name__ == "__main__":
    main()
