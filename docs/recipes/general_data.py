"""Makes the corpora that general.toml is trained on, a file for each kind of document.

    general_data.py DATA OUTPUT

DATA has a folder for each set, with train.jsonl.gz. It needs `mrcsum` on the path. Labels are kept
in OUTPUT/labels, so a second run only blends them anew.
"""

import gzip
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# By set: the most documents, and how many times each is used.
SETS = {
    "meetings": (158, 2),
    "stories": (50, 4),
    "proposals": (443, 1),
    "gum": (177, 4),
    "wiki-kyoto": (500, 1),
    "reddit": (300, 1),
    "cs-papers": (150, 1),
    "pmc-medium": (500, 1),
    "cnn": (1200, 1),
}
# The teacher's scores for the other sets add nothing on validation data.
TAUGHT = {"cnn"}
# The terms of GUM's other genres do not allow a shipped model.
GENRES = {None, "academic", "bio", "court", "interview", "news", "voyage"}
# The teacher was trained on articles, and knows nothing of what follows so many words.
TEACHER_WORDS = 1300
TEACHER_SHARE = 0.4
# Raw precision differs little between good and middling sentences.
SHARPNESS = 3


def labelled(records: list[Record], method: str, path: Path) -> list[Record]:
    source = path.with_suffix(".input.jsonl")
    source.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    command = ["mrcsum", "label", str(source), "--method", method, "-o", str(path), "--resume"]
    subprocess.run(command, check=True)
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def words(record: Record) -> int:
    sections = [section["text"] for section in record.get("sections", [])]
    return len(" ".join([record.get("text", ""), *record.get("sentences", []), *sections]).split())


def relative(targets: list[float], power: float) -> list[float]:
    """Against the document's best, so that sets with long and short summaries teach alike."""
    best = sorted(targets)[-3:]
    scale = sum(best) / len(best) or 1.0
    return [min(0.8 * (target / scale) ** power, 1.0) for target in targets]


def blended(record: Record, teacher: Record | None) -> Record:
    targets = relative(record["targets"], SHARPNESS)
    if teacher:
        taught = zip(targets, relative(teacher["targets"], 0.5), strict=True)
        targets = [own + TEACHER_SHARE * (other - own) for own, other in taught]
    return record | {"targets": [round(target, 4) for target in targets]}


def main() -> None:
    data, output = map(Path, sys.argv[1:])
    labels = output / "labels"
    labels.mkdir(parents=True, exist_ok=True)
    for name, (most, copies) in SETS.items():
        with gzip.open(data / name / "train.jsonl.gz", "rt", encoding="utf-8") as lines:
            records = [json.loads(line) for line in lines]
        records = [record for record in records if record.get("genre") in GENRES][:most]
        short = [record for record in records if words(record) <= TEACHER_WORDS]
        read = labelled(short, "model", labels / f"{name}-model.jsonl") if name in TAUGHT else []
        teacher = {record["id"]: record for record in read}
        # A copy takes the next of several summaries, where there are several.
        repeated = [
            record | {"summary": summaries[copy % len(summaries)]}
            for copy in range(copies)
            for record in records
            for summaries in [record.get("references") or [record["summary"]]]
        ]
        with (output / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            for record in labelled(repeated, "soft", labels / f"{name}-soft.jsonl"):
                print(json.dumps(blended(record, teacher.get(record["id"]))), file=file)


if __name__ == "__main__":
    main()
