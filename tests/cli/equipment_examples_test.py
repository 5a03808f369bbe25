import subprocess
import unittest
from pathlib import Path

from harness import DATA, CliTest, example


class ExamplesTest(CliTest):
    def run_example(self, name, *args, status=0):
        done = subprocess.run([example(name), *args], cwd=self.folder, capture_output=True,
                              text=True, timeout=120)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_procedural(self):
        lines = self.run_example("procedural").stdout.splitlines()
        wanted = [(0.707, 0.707), (0, 1), (0.707, 0.707), (1, 0), (0, 1), (-1, 0)]
        self.assertEqual(len(lines), len(wanted))
        for line, place in zip(lines, wanted):
            self.assertNear([float(word) for word in line.split()], place, 2e-3)

    def test_equipment(self):
        turn = [{"node": node, "channel": "euler", "times": [0, 1], "values": [[0, 0, 0], [0, 0, 90]]}
                for node in ("rig:hips", "tail")]
        self.write("kit.json", {"model": str(DATA / "recipes/kit.gltf"), "clips": {"slide": {"clip": "slide", "tracks": turn}}})
        for source in DATA / "recipes/hero.gltf", "kit.json", DATA / "recipes/sword.gltf":
            self.sinew("build", source, "-o", Path(source).stem + ".sinew")

        done = self.run_example("equipment", "hero.sinew", "kit.sinew", "hat", "cape", "sword.sinew", "hand")
        parts = {name: [float(word) for word in place] for name, *place in map(str.split, done.stdout.splitlines())}
        self.assertCountEqual(parts, ["body", "face", "cape", "sword"])
        self.assertNear(parts["cape"], [0, 1, 0], 5e-3)
        self.assertNear(parts["sword"], [0, 1.5, 0], 5e-3)
        self.assertIn("no tail", done.stderr)
        done = self.run_example("equipment", "hero.sinew", "kit.sinew", "hat", "bell", "sword.sinew", "hand", status=1)
        self.assertIn("'tail'", done.stderr)


if __name__ == "__main__":
    unittest.main()
