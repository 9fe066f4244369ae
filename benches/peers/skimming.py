"""Times a very long text skimmed against read whole, and counts the sentences that both choose.

    skimming.py BOOK --model news
    skimming.py BOOK --model focus --questions FILE    with each line of FILE as the question

Other flags, such as `--sentences 10`, go to mrcsum.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path

from worker import RELEASE


def run(flags: list[str]) -> tuple[float, set[int], set[int]]:
    """The seconds, the sentences chosen, and the three that score highest."""
    started = time.perf_counter()
    output = subprocess.check_output(
        [RELEASE / "mrcsum", "summarize", "--format=json", *flags], stderr=subprocess.DEVNULL
    )
    seconds, sentences = time.perf_counter() - started, json.loads(output)["sentences"]
    chosen = {one["index"] for one in sentences if one["selected"]}
    return seconds, chosen, {one["index"] for one in sentences if one["rank"] <= 3}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book")
    parser.add_argument("--questions", type=Path)
    args, flags = parser.parse_known_args()
    questions = args.questions.read_text().splitlines() if args.questions else []
    for asked in [["--question", question] for question in questions] or [[]]:
        quick, chosen, best = run([args.book, *flags, *asked])
        slow, all_chosen, all_best = run([args.book, *flags, *asked, "--read-all"])
        print(
            f"{quick:.2f} s against {slow:.2f} s, ratio {slow / quick:.1f};",
            f"{len(chosen & all_chosen)} of {len(all_chosen)} sentences,",
            f"{len(best & all_best)} of the best 3",
            flush=True,
        )


if __name__ == "__main__":
    main()
