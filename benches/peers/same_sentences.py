"""How many sentences two files of one document have in common, as mrcsum reads them."""

import argparse
import json
import re
import subprocess
from difflib import SequenceMatcher
from pathlib import Path

MRCSUM = Path(__file__).resolve().parents[2] / "target" / "release" / "mrcsum"


def sentences(path: str) -> list[str]:
    command = [str(MRCSUM), "summarize", path, "--model=lead", "--format=json"]
    row = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return [sentence["text"] for sentence in row["sentences"]]


def letters(sentence: str) -> str:
    return re.sub(r"[\W_]", "", sentence.lower())


def has_near(sentence: str, others: list[str]) -> bool:
    """Whether one of `others` has four fifths of its words, in order."""
    words = re.findall(r"\w+", sentence.lower())
    matchers = (SequenceMatcher(None, words, re.findall(r"\w+", one.lower())) for one in others)
    return any(matcher.quick_ratio() >= 0.8 and matcher.ratio() >= 0.8 for matcher in matchers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs=2)
    parser.add_argument("--show", action="store_true", help="print those with no near match")
    args = parser.parse_args()
    first, second = map(sentences, args.files)
    for name, own, other in zip(args.files, (first, second), (second, first), strict=True):
        known = set(map(letters, other))
        differing = [one for one in own if letters(one) not in known]
        alone = [one for one in differing if not has_near(one, other)]
        same, near = (100 - 100 * len(rest) / len(own) for rest in (differing, alone))
        print(f"{Path(name).name}: {len(own)} sentences, {same:.0f}% the same, {near:.0f}% nearly")
        for sentence in alone if args.show else []:
            print("   ", sentence[:200])


if __name__ == "__main__":
    main()
