"""The `mrcsum` command."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # candle's own threads would spin on the cores that ours are working on.
    os.environ["CANDLE_NUM_THREADS"] = "1"
    return _native.main(["mrcsum", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
