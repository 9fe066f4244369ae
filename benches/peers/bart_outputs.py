"""Writes BART's summaries of a corpus's first papers, for `mrcsum evaluate` to score.

The model is the one fine-tuned on news. It reads 1,024 tokens, and is made to write a long summary.
"""

import argparse
import gzip
import itertools
import json

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

MODEL = "facebook/bart-large-cnn"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="gzipped JSON Lines of papers with `sections`")
    parser.add_argument("--papers", type=int, default=16)
    parser.add_argument("--tokens", type=int, default=400, help="the shortest summary")
    args = parser.parse_args()

    with gzip.open(args.corpus) as lines:
        records = [json.loads(line) for line in itertools.islice(lines, args.papers)]
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    for start in range(0, len(records), 8):
        batch = records[start : start + 8]
        texts = [" ".join(section["text"] for section in paper["sections"]) for paper in batch]
        inputs = tokenizer(
            texts, truncation=True, max_length=1024, padding=True, return_tensors="pt"
        )
        written = model.generate(
            **inputs, num_beams=1, min_length=args.tokens, max_length=args.tokens + 60
        )
        summaries = tokenizer.batch_decode(written, skip_special_tokens=True)
        for paper, summary in zip(batch, summaries, strict=True):
            print(json.dumps({"id": paper["id"], "summary": summary}), flush=True)


if __name__ == "__main__":
    main()
