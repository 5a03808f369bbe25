"""Runs the program named by $SINEW in a scratch folder."""
import json
import math
import os
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

SINEW = os.path.abspath(os.environ["SINEW"])
SEEDS = os.environ.get("SINEW_SEEDS")  # a folder in which to keep what tests write, for fuzzers to start from
DATA = Path(__file__).resolve().parent.parent / "data"


class CliTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        """Bytes and text are written as they are; anything else as JSON."""
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content, indent=1)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if SEEDS:
            (Path(SEEDS) / f"{zlib.crc32(path.read_bytes()):08x}{path.suffix}").write_bytes(path.read_bytes())
        return path

    def sinew(self, *args, status=0, **options):
        done = subprocess.run([SINEW, *map(str, args)], cwd=self.folder, capture_output=True, text=True,
                              errors="replace", timeout=120, **options)
        self.assertNotIn("Sanitizer", done.stderr)
        self.assertNotIn("runtime error", done.stderr)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def refused(self, *args, naming=(), status=1):
        message = self.sinew(*args, status=status).stderr
        for word in naming:
            self.assertIn(word, message)
        return message

    def info(self, file):
        return json.loads(self.sinew("info", file, "--json").stdout)

    def samples(self, file, *args):
        return json.loads(self.sinew("pose", file, *args, "--json").stdout)["samples"]

    def assertNear(self, got, wanted, within=2e-5):
        self.assertLessEqual(math.dist(got, wanted), within, f"{got} is not {wanted}")


def position(sample, name):
    return next(node for node in sample["nodes"] if node["name"] == name)["world"][12:15]


def example(name):
    """The path of a program built from examples/."""
    return Path(SINEW).parent / "examples" / name


def demo(name):
    """The path of one of the demo's models."""
    return Path(SINEW).parent / "demo" / name
