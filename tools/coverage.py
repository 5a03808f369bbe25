"""Prints the share of lines that ran in a build folder made with --coverage, and fails if a part is under the floor.

A line of a kernel counts once, as covered if it ran with any instruction set. The lines that never ran go to
uncovered.txt in the folder.
"""
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

FLOOR = 90
SOURCES = Path(__file__).resolve().parent.parent / "src"
RUNTIME = ("base", "rig", "clip", "deform", "play", "pack", "character")


def part_of(file: Path) -> str:
    if file.parts[0] in RUNTIME:
        return "runtime"
    return "readers" if file.parts[0] == "formats" and file.parts[1] != "export" else "others"


def read_lines(build: Path) -> dict[Path, dict[int, bool]]:
    notes = list(build.glob("CMakeFiles/**/*.gcno"))
    reports = subprocess.run(["gcov", "--json-format", "--stdout", *notes], check=True, capture_output=True, text=True)
    files: dict[Path, dict[int, bool]] = defaultdict(lambda: defaultdict(bool))
    for report in map(json.loads, reports.stdout.splitlines()):
        for file in report["files"]:
            path = Path(report["current_working_directory"], file["file"]).resolve()
            for line in file["lines"] if SOURCES in path.parents else ():
                files[path.relative_to(SOURCES)][line["line_number"]] |= line["count"] > 0
    return files


def show(name: str, ran: list[bool]) -> float:
    percent = 100 * sum(ran) / len(ran)
    print(f"{name:24} {percent:5.1f}% of {len(ran):,} lines")
    return percent


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    files = dict(sorted(read_lines(build).items()))
    with open(build / "uncovered.txt", "w") as uncovered:
        for file, lines in files.items():
            if missed := sorted(number for number, ran in lines.items() if not ran):
                print(f"src/{file}:", *missed, file=uncovered)
    short = []
    for part in ("runtime", "readers", "others"):
        folders: dict[Path, list[bool]] = defaultdict(list)
        for file, lines in files.items():
            if part_of(file) == part:
                folders[Path(*file.parent.parts[:2])] += lines.values()
        if show(part, sum(folders.values(), [])) < FLOOR and part != "others":
            short.append(part)
        for folder, ran in folders.items():
            show(f"  {folder}", ran)
    if short:
        sys.exit(f"Under {FLOOR}%: {', '.join(short)}. See {build / 'uncovered.txt'}")


main()
