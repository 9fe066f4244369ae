"""Summarizes JSON Lines on a Spark cluster, by piping each partition through `mrcsum`.

The binary and the encoder's folder are sent to the executors, which need no network.
"""

import argparse
import os
import shlex
from pathlib import Path

from pyspark import SparkContext, SparkFiles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("corpus", help="JSON Lines whose records have an `id`")
    parser.add_argument("output", help="a new folder, for a file of JSON Lines per partition")
    parser.add_argument(
        "--binary", type=Path, required=True, help="mrcsum, built for the executors"
    )
    parser.add_argument("--encoder", type=Path, help="an archive of what `mrcsum fetch -o` wrote")
    parser.add_argument("--partitions", type=int, default=8)
    args, flags = parser.parse_known_args()

    with SparkContext(appName="mrcsum") as spark:
        spark.addFile(str(args.binary.resolve()))
        cores = spark.getConf().get("spark.task.cpus", "1")
        # Spark puts both in each executor's working folder, and unpacks the archive. In local
        # mode the driver does the work, and has them in a folder of their own.
        is_local = str(spark.master).partition("[")[0] == "local"
        folder = SparkFiles.getRootDirectory() if is_local else "."
        command = [
            f"{folder}/{args.binary.name}",
            "summarize",
            "--format=json",
            "-q",
            f"--threads={cores}",
        ]
        if args.encoder:
            spark.addArchive(f"{args.encoder.resolve()}#encoder")
            command.append(f"--encoder={folder}/encoder")
        records = spark.textFile(args.corpus, args.partitions).filter(
            lambda line: line.strip() != ""
        )
        # mrcsum calls an empty input an error, but a partition may well be empty.
        script = 'IFS= read -r first || exit 0; { printf "%s\\n" "$first"; cat; } | "$@"'
        piped = shlex.join(["sh", "-c", script, "sh", *command, *flags])
        # A bad record fails the job, so that none is dropped unseen.
        records.pipe(
            piped, {"HF_HUB_OFFLINE": "1", "PATH": os.defpath}, checkCode=True
        ).saveAsTextFile(args.output)


if __name__ == "__main__":
    main()
