import json
import math
import subprocess
import unittest

from harness import CliTest, example, position

FRAMES = 49
BONES = [("Hip", "Knee", "thigh", "calf"), ("Knee", "Ankle", "calf", "foot"),
         ("Shoulder", "Elbow", "upperarm", "lowerarm"), ("Elbow", "Wrist", "lowerarm", "hand")]


def leg_angles(forward, down):
    """Degrees about X of a hip, a knee and an ankle that put a level foot there."""
    bend = math.acos(math.hypot(forward, down) / 90)
    hip = -math.atan2(forward, down) - bend
    return [math.degrees(angle) for angle in (hip, 2 * bend, -hip - 2 * bend)]


def take(z_up=False, collapsed=False, slope=0):
    """Classic Biovision in centimetres, arms down. It steps 30 cm a half second, and twists and waves as it goes."""
    def joint(name, offset, *children):
        own = "6 Xposition Yposition Zposition" if name == "Hips" or collapsed else "3"
        inner = " ".join(children) or "End Site { OFFSET 0 0 5 }"
        return f"JOINT {name}\n{{ OFFSET {offset} CHANNELS {own} Xrotation Yrotation Zrotation {inner} }}"

    legs = [joint(f"{side}Hip", f"{x * 9} 0 0", joint(f"{side}Knee", "0 -45 0", joint(
        f"{side}Ankle", "0 -45 0", joint(f"{side}Toe", "0 -6 14")))) for side, x in (("Left", 1), ("Right", -1))]
    arms = [joint(f"{side}Collar", f"{x * 3} 30 0", joint(f"{side}Shoulder", f"{x * 15} 0 0", joint(
        f"{side}Elbow", "0 -28 0", joint(f"{side}Wrist", "0 -25 0")))) for side, x in (("Left", 1), ("Right", -1))]
    chest = joint("Chest", "0 15 0", joint("Neck", "0 35 0", joint("Head", "0 10 0")), *arms)
    rows = []
    for frame in range(FRAMES):
        step, part = divmod(frame / 12, 1)
        hips = 30 * (step + part)
        row = [[0, -hips, 92, 90, 0, 0] if z_up else [0, 92 - 10 * slope + slope * hips, hips, 0, 0, 0]]
        for side in range(2):
            swings = (step + side) % 2
            foot = 30 * step + (-15 + 60 * (1 - math.cos(math.pi * part)) / 2 if swings else 15)
            lift = 10 * math.sin(math.pi * part) * swings
            row += [[angle, 0, 0] for angle in (*leg_angles(foot - hips, 84 - lift - slope * (10 + foot - hips)), 0)]
        wave = 40 * math.sin(frame / 5)
        row += [[5, wave / 2, 0], [0, 0, 0], [0, -wave, 0]]
        row += [[0, 0, 0], [wave, 0, 20], [-50, 0, 0], [0, wave, 0], [0, 0, 0], [-30, 0, -60], [-45 - wave, 0, 0], [0, 0, 0]]
        rows.append(" ".join(str(v) for values in row for v in [0, 0, 0] * (collapsed and len(values) == 3) + values))
    root = joint("Hips", "0 0 0", *legs, chest).replace("JOINT", "ROOT", 1)
    return f"HIERARCHY\n{root}\nMOTION\nFrames: {FRAMES}\nFrame Time: {1 / 24}\n" + "\n".join(rows) + "\n"


def dwarf(named=True):
    """Short legs and large feet, in an A-pose."""
    nodes = []

    def node(name, offset, *children):
        nodes.append({"name": name * named, "translation": offset, **({"children": children} if children else {})})
        return len(nodes) - 1

    legs = [node(f"thigh_{s}", [x * 0.17, -0.05, 0], node(f"calf_{s}", [0, -0.26, 0.01], node(
        f"foot_{s}", [0, -0.19, -0.01], node(f"ball_{s}", [0, -0.1, 0.15])))) for s, x in (("l", 1), ("r", -1))]
    arms = [node(f"upperarm_{s}", [x * 0.2, 0.15, 0], node(f"lowerarm_{s}", [x * 0.2, -0.2, 0], node(
        f"hand_{s}", [x * 0.15, -0.15, 0]))) for s, x in (("l", 1), ("r", -1))]
    chest = node("spine_02", [0, 0.2, 0], node("head", [0, 0.3, 0]), *arms)
    root = node("pelvis", [0, 0.62, 0], *legs, node("spine_01", [0, 0.1, 0], chest))
    return {"asset": {"version": "2.0"}, "nodes": nodes, "scenes": [{"nodes": [root]}]}


def direction(sample, start, end):
    bone = [b - a for a, b in zip(position(sample, start), position(sample, end))]
    return [part / math.hypot(*bone) for part in bone]


class RetargetTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write("take.bvh", take())
        self.write("dwarf.gltf", dwarf())

    def recipe(self, retarget="auto", file="take.bvh", model="dwarf.gltf", **more):
        return self.write("hero.json", {"model": model, "clips": {"c": {"file": file, "retarget": retarget, **more}}})

    def frames(self, file, clip="c"):
        return self.samples(file, "--clip", clip, "--time", ",".join(str(frame / 24) for frame in range(FRAMES)))

    def assertSameMotion(self, got, wanted, within=1e-4):
        for a, b in zip(got, wanted, strict=True):
            for one, other in zip(a["nodes"], b["nodes"]):
                self.assertNear(one["world"], other["world"], within)

    def test_limbs_point_as_the_source_does(self):
        for source, got in zip(self.frames("take.bvh", "#0"), self.frames(self.recipe({"plant_feet": False}))):
            for side in "Left", "Right":
                for a, b, c, d in BONES:
                    end = "_" + side[0].lower()
                    self.assertNear(direction(got, c + end, d + end), direction(source, side + a, side + b), 1e-3)

    def test_planted_feet_rest_on_the_floor_and_travel_to_scale(self):
        frames = self.frames(self.recipe())
        for step in range(4):
            side = "lr"[step % 2]
            for name, height in ("foot_", 0.12), ("ball_", 0.02):
                x, _, z = position(frames[12 * step + 6], name + side)
                for frame in frames[12 * step:12 * step + 13]:
                    self.assertNear(position(frame, name + side), [x, height, z], 1e-3)
        self.assertAlmostEqual(position(frames[-1], "pelvis")[2] - position(frames[0], "pelvis")[2], 0.6, delta=0.002)

    def test_feet_rest_on_stairs(self):
        self.write("stairs.bvh", take(slope=0.5))
        frames = self.frames(self.recipe({"floor": 0}, file="stairs.bvh"))
        for step in range(1, 4):
            first, *others = [position(frame, "foot_" + "lr"[step % 2]) for frame in frames[12 * step:12 * step + 13]]
            self.assertAlmostEqual(first[1], 0.12 + 0.075 * (step + 0.5), delta=0.01)
            for other in others:
                self.assertNear(other, first, 3e-3)

    def test_other_ways_to_save_a_take_give_the_same_motion(self):
        wanted = self.frames(self.recipe())
        for way in "z_up", "collapsed":
            self.write("other.bvh", take(**{way: True}))
            self.assertSameMotion(self.frames(self.recipe(file="other.bvh")), wanted, 2e-3)
        self.assertSameMotion(self.frames(self.recipe(scale=0.01)), wanted, 2e-3)

    def test_the_printed_maps_can_be_pasted(self):
        wanted = self.frames(self.recipe())
        printed = self.sinew("info", "hero.json").stdout.partition("Retargeted 'c' with")[2]
        pasted = json.loads("{" + printed + "}")
        self.assertEqual(pasted["map"]["LeftShoulder"], "upperarm_l")
        self.assertEqual(pasted["map"]["Chest"], ["spine_01", "spine_02"])
        self.assertSameMotion(self.frames(self.recipe(pasted)), wanted)
        roles = {"source": self.info("take.bvh")["humanoid"], "model": self.info("dwarf.gltf")["humanoid"]}
        self.assertSameMotion(self.frames(self.recipe(roles)), wanted)

    def test_guesses_are_named_until_they_are_confirmed(self):
        self.assertEqual(self.sinew("info", self.recipe()).stderr, "")
        wanted = self.frames("hero.json")
        self.write("blank.gltf", dwarf(named=False))
        self.assertIn("leftFoot is '#1'", self.sinew("info", self.recipe(model="blank.gltf")).stderr)
        self.assertSameMotion(self.frames("hero.json"), wanted)
        info = self.info("blank.gltf")
        self.assertIn("leftFoot", info["unsure"])
        self.assertEqual(self.sinew("info", self.recipe({"model": info["humanoid"]}, model="blank.gltf")).stderr, "")

    def test_a_model_that_faces_another_way(self):
        model = dwarf()
        model["nodes"][-1]["rotation"] = [0, 1, 0, 0]
        self.write("turned.gltf", model)
        self.assertIn("180 degrees", self.sinew("info", self.recipe(model="turned.gltf")).stderr)
        self.assertGreater(position(self.frames("hero.json")[-1], "pelvis")[2], 0.5)
        self.assertLess(position(self.frames(self.recipe({"face": "model"}, model="turned.gltf"))[-1], "pelvis")[2], -0.5)

    def test_mirroring(self):
        tracks = [{"node": "upperarm_l", "channel": "euler", "times": [0, 2], "values": [[0, 0, 0], [30, 400, 50]]},
                  {"node": "pelvis", "channel": "position", "interpolation": "cubic", "times": [0, 1, 2],
                   "values": [[0, 1, 0], [1, 1, 2], [3, 0, 0]]}]
        plain = self.frames(self.recipe(tracks=tracks))
        for got, wanted in zip(self.frames(self.recipe(tracks=tracks, mirror=True)), plain):
            for name, twin in ("head", "head"), ("hand_l", "hand_r"), ("hand_r", "hand_l"), ("ball_l", "ball_r"):
                x, y, z = position(wanted, twin)
                self.assertNear(position(got, name), [-x, y, z], 1e-3)

    def test_mistakes_are_named(self):
        self.write("stick.gltf", {"asset": {"version": "2.0"}, "nodes": [{"name": "stick"}]})
        self.refused("info", self.recipe(model="stick.gltf"), naming=["clips.c.retarget", "no humanoid", "left leg"])
        self.refused("info", self.recipe({"map": {"Hipz": "pelvis"}}), naming=["source", "'Hips'"])
        self.refused("info", self.recipe({"map": {"Hips": "pelvys"}}), naming=["model", "'pelvis'"])
        self.refused("info", self.recipe({"map": {"Hips": "#99"}}), naming=["only 18 nodes"])
        self.refused("info", self.recipe({"map": {"Hips": "head", "Head": "head"}}), naming=["two sources"])
        self.refused("info", self.recipe({"map": {}}), naming=["no joints"])
        self.refused("info", self.recipe({"source": {"leftFot": "LeftAnkle"}}), naming=["'leftFoot'"])

    def test_the_example_plants_feet_at_run_time(self):
        self.sinew("build", "take.bvh", "--scale", 0.01, "-o", "take.sinew")
        self.sinew("build", "dwarf.gltf", "-o", "dwarf.sinew")
        done = subprocess.run([example("retarget"), "take.sinew", "dwarf.sinew"], cwd=self.folder, capture_output=True,
                              text=True, timeout=120, check=True)
        left = [[float(word) for word in line.split()[:3]] for line in done.stdout.splitlines()]
        for place in left[:16]:
            self.assertNear(place, [0.17, 0.12, 0.075], 5e-3)
        self.assertNear(left[30], [0.17, 0.12, 0.375], 5e-3)


if __name__ == "__main__":
    unittest.main()
