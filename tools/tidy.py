"""Runs clang-tidy on every file of a build folder's compile commands, on all cores.

A file that is compiled several times is checked once, with its last command: for a kernel that is the widest.
"""
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def tidy(database: str, file: str) -> bool:
    done = subprocess.run(["clang-tidy", "-p", database, "--quiet", file], capture_output=True, text=True)
    if done.returncode:
        print(done.stdout or done.stderr, end="", flush=True)
    return done.returncode == 0


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    entries = json.loads((build / "compile_commands.json").read_text())
    entries.sort(key=lambda entry: "SN_WIDE_AVX2" in entry["command"])
    commands = {entry["file"]: entry for entry in entries if build not in Path(entry["file"]).parents}
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        results = list(pool.map(lambda file: tidy(database, file), commands))
    print(f"clang-tidy: {results.count(False)} of {len(results)} files have findings")
    sys.exit(0 if all(results) else 1)


main()
