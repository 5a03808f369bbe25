"""What the tests of importing and exporting share."""
import subprocess
import unittest

from gltf_draft import Glb
from harness import SINEW, CliTest


def skip_if_left_out(file):
    if "this build leaves out" in subprocess.run([SINEW, "info", file], capture_output=True, text=True).stderr:
        raise unittest.SkipTest("the build leaves this format out")


class FormatTest(CliTest):
    def points(self, file, time=None, clip="#0", mesh=0):
        what = [] if time is None else ["--clip", clip, "--time", time]
        return self.samples(file, *what, "--vertices")[0]["meshes"][mesh]["positions"]

    def exported(self, file, *args):
        self.sinew("export", file, "-o", "out.glb", *args)
        return Glb((self.folder / "out.glb").read_bytes())

    def assertRows(self, got, wanted, within=2e-5):
        self.assertEqual(len(got), len(wanted))
        for row, wanted_row in zip(got, wanted):
            self.assertNear(row, wanted_row, within)
