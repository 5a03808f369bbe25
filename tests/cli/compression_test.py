"""What `build` reports, the recipe's settings, and long takes from disk."""
import json
import math
import random
import subprocess
import unittest

from harness import DATA, CliTest, example, position


def take(frames, joints=6):
    """A BVH of a noisy chain that is 1.8 units long."""
    lines = ["HIERARCHY", "ROOT j0 { OFFSET 0 0 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation"]
    lines += [f"JOINT j{i} {{ OFFSET 0 {1.8 / (joints - 1)} 0 CHANNELS 3 Zrotation Xrotation Yrotation" for i in range(1, joints)]
    lines += ["}"] * joints + ["MOTION", f"Frames: {frames}", "Frame Time: 0.01"]
    noise = random.Random(1)
    lines += [" ".join([f"{frame / 1000} 0 0"] + [f"{noise.uniform(-4, 4):.2f}" for _ in range(3 * joints)]) for frame in range(frames)]
    return "\n".join(lines)


class CompressionTest(CliTest):
    def test_build_reports_each_clip_as_info_does(self):
        self.write("take.bvh", take(200))
        printed = self.sinew("build", "take.bvh", "-o", "take.sinew").stdout
        clip = self.info("take.sinew")["clips"][0]
        row = next(line for line in printed.splitlines() if line.startswith("take"))
        self.assertTrue(0 < clip["max_error"] <= 1e-4)
        self.assertEqual(int(row.split()[2]), clip["bytes"])
        self.assertIn(f"{clip['max_error'] * 1000:.4f} mm  '{clip['max_error_node']}' at {clip['max_error_time']:.3f} s", row)

    def test_a_unitless_take_costs_the_same_in_any_unit(self):
        self.write("metres.bvh", take(100))
        self.write("inches.bvh", take(100).replace("OFFSET 0 0.36", "OFFSET 0 14.4"))
        sizes = []
        for name in ("metres", "inches"):
            self.sinew("build", f"{name}.bvh", "-o", "out.sinew")
            sizes.append(self.info("out.sinew")["clips"][0]["bytes"])
        self.assertAlmostEqual(sizes[0] / sizes[1], 1, delta=0.05)

    def test_a_recipe_sets_precision_by_node(self):
        recipe = json.loads((DATA / "compression/recipe.json").read_text())
        times = [key / 30 for key in range(90)]
        turns = [[0, 0, math.sin(math.sin(5 * t) / 2), math.cos(math.sin(5 * t) / 2)] for t in times]
        recipe["clips"] = {"swing": {"tracks": [{"node": "Arm", "channel": "rotation", "times": times, "values": turns}]}}
        self.write("arm.json", recipe)
        self.sinew("build", "arm.json", "-o", "arm.sinew")
        self.assertGreater(self.info("arm.sinew")["clips"][0]["max_error"], 0)
        asked = ("--clip", "swing", "--time", ",".join(map(str, times)))
        for source, packed in zip(self.samples("arm.json", *asked), self.samples("arm.sinew", *asked)):
            self.assertNear(position(packed, "Hand"), position(source, "Hand"), 2e-5)

        recipe["compression"]["nodes"] = {"Hnad": {"precision": 0.001}}
        self.refused("build", self.write("wrong.json", recipe), "-o", "x.sinew", naming=["compression.nodes", "'Hand'"])

    def test_a_long_take_streams_and_its_pages_are_checked(self):
        self.write("take.bvh", take(22000))
        self.sinew("build", "take.bvh", "-o", "take.sinew")
        self.assertGreater(self.info("take.sinew")["clips"][0]["bytes"], 512 * 1024)
        asked = ("--clip", "take", "--time", "0,219.99,57.31,140")
        for source, packed in zip(self.samples("take.bvh", *asked), self.samples("take.sinew", *asked)):
            self.assertNear(position(packed, "j5"), position(source, "j5"), 1.1e-4)
        played = subprocess.run([example("stream"), self.folder / "take.sinew", "take"], capture_output=True, check=True)
        self.assertNear([float(word) for word in played.stdout.split()], [21.998, 0, 0, 0, 0, 0], 1e-3)

        damaged = bytearray((self.folder / "take.sinew").read_bytes())
        damaged[-1000] ^= 1
        self.write("take.sinew", bytes(damaged))
        self.samples("take.sinew", "--clip", "take", "--time", "1")
        self.refused("pose", "take.sinew", "--clip", "take", "--time", "219.9", naming=["take.sinew", "page", "checksum"])


if __name__ == "__main__":
    unittest.main()
