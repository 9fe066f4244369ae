"""Times each model on a document of the usual size, one ten times that, and a 3 MiB book."""

import argparse
import gzip
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

MRCSUM = Path(__file__).resolve().parents[2] / "target" / "release" / "mrcsum"


def cost(path: Path, flags: list[str]) -> str:
    started = time.perf_counter()
    run = subprocess.Popen([MRCSUM, "summarize", path, "-q", *flags], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    assert status == 0
    return f"{time.perf_counter() - started:.2f} s, {usage.ru_maxrss * 1024 / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="gzipped JSON Lines, whose texts are joined")
    parser.add_argument("models", nargs="+")
    args, flags = parser.parse_known_args()
    with gzip.open(args.corpus) as lines:
        book = "\n\n".join(json.loads(line)["text"] for line in lines).encode()

    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for size in (4 << 10, 40 << 10, 3 << 20):
            assert len(book) >= size
            paths.append(Path(folder, f"{size}.txt"))
            paths[-1].write_bytes(book[:size].decode(errors="ignore").encode())
        for model in args.models:
            costs = (cost(path, [f"--model={model}", *flags]) for path in paths)
            print(f"| `{model}` |", " | ".join(costs), "|", flush=True)


if __name__ == "__main__":
    main()
