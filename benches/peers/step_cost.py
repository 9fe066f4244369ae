"""Starts `mrcsum train`, times its first steps, and stops it. Arguments go to `train`."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

MRCSUM = Path(__file__).resolve().parents[2] / "target" / "release" / "mrcsum"


def peak_gigabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2)
    args, rest = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as output:
        log = Path(output, "metrics.jsonl")
        run = subprocess.Popen([str(MRCSUM), "train", *rest, "--output", output, "--quiet"])
        try:
            # The log is opened just before the first step, and gets a line after each.
            for step in range(args.steps + 1):
                started = time.perf_counter()
                while not log.exists() or log.read_text().count("\n") < step:
                    if run.poll() is not None:
                        raise SystemExit(f"the run ended before step {step}")
                    time.sleep(0.2)
                if step > 0:
                    loss = json.loads(log.read_text().splitlines()[step - 1])["loss"]
                    seconds, memory = time.perf_counter() - started, peak_gigabytes(run.pid)
                    print(f"step {step}: {seconds:.0f} s, {memory:.1f} GB, loss {loss:.2f}")
        finally:
            run.kill()
            run.wait()


if __name__ == "__main__":
    main()
