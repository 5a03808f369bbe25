import math
import unittest

from format_harness import FormatTest
from gltf_draft import Draft, arm
from harness import position

TIMES = ",".join(str(i * 0.0437) for i in range(50))


class Export(FormatTest):
    def recipe(self, **clips):
        self.write("arm.glb", arm().glb())
        return self.write("a.json", {"model": "arm.glb", "clips": clips})

    def assertPlaysAlike(self, file, clip, within, times=TIMES):
        glb = self.exported(file)
        poses = [self.samples(name, "--clip", clip, "--time", times, "--vertices") for name in (file, "out.glb")]
        for source, written in zip(*poses):
            self.assertRows(written["meshes"][0]["positions"], source["meshes"][0]["positions"], within)
        for animation in glb.json["animations"]:
            for sampler in animation["samplers"]:
                keys = glb.rows(sampler["input"])
                self.assertEqual(keys, sorted(set(keys)))
                self.assertIn(sampler.get("interpolation", "LINEAR"), ("LINEAR", "STEP"))
        return glb

    def test_a_gltf_keeps_its_nodes_and_plays_alike(self):
        glb = self.assertPlaysAlike(self.write("a.glb", arm().glb()), "move", 2e-5)
        self.assertEqual([node["name"] for node in glb.json["nodes"]], ["shoulder", "elbow", "body"])
        self.assertEqual(glb.json["images"][0]["mimeType"], "image/png")

    def test_equal_keys_are_written_once(self):
        tracks = [{"node": node, "channel": "position", "times": [0, 1], "values": [[0, 0, 0], [0, 1, 0]]}
                  for node in ("shoulder", "elbow")]
        glb = self.assertPlaysAlike(self.recipe(a={"tracks": tracks}, b={"tracks": tracks}), "b", 2e-5)
        _, a, b = glb.json["animations"]
        self.assertEqual([channel["sampler"] for channel in b["channels"]], [0, 0])
        self.assertEqual(a["samplers"], b["samplers"])

    def test_a_pack_is_exported(self):
        self.sinew("build", self.write("a.glb", arm().glb()), "-o", "a.sinew")
        self.assertPlaysAlike("a.sinew", "move", 5e-4)

    def test_whole_turns_and_smooth_curves_are_baked(self):
        tracks = [{"node": "elbow", "channel": "euler", "times": [0, 2], "values": [[0, 0, 0], [0, 1440, 0]]},
                  {"node": "shoulder", "channel": "position", "interpolation": "cubic", "times": [0, 1, 2],
                   "values": [[0, 0, 0], [0, 1, 0], [1, 0, 0]]}]
        self.assertPlaysAlike(self.recipe(spin={"tracks": tracks}), "spin", 4e-4)

    def test_an_additive_clip_lands_on_the_rest_pose(self):
        track = {"node": "elbow", "channel": "position", "times": [0, 1], "values": [[5, 5, 5], [5, 7, 5]]}
        self.exported(self.recipe(lift={"tracks": [track], "additive": "first"}))
        self.assertNear(position(self.samples("out.glb", "--clip", "lift", "--time", 1)[0], "elbow"), (1, 2, 0))

    def test_stepped_and_linear_weights_share_a_channel(self):
        draft = Draft()
        draft.mesh(targets=[{"POSITION": draft.accessor([offset] * 3)} for offset in ((1, 0, 0), (0, 1, 0), (0, 0, 1))],
                   node={"weights": [0, 0, 0.5]})
        self.write("shapes.glb", draft.glb())
        tracks = [{"node": "body", "channel": "morph", "target": 0, "times": [0, 1], "values": [0, 1],
                   "interpolation": "step"},
                  {"node": "body", "channel": "morph", "target": 1, "times": [0.5, 2], "values": [0, 1]}]
        file = self.write("a.json", {"model": "shapes.glb", "clips": {"talk": {"tracks": tracks}}})
        self.assertPlaysAlike(file, "talk", 2e-5, TIMES + ",0.9999,1")

    def test_a_jump_between_keys_of_one_time_stays_a_jump(self):
        draft = Draft()
        draft.animate(draft.mesh(), "translation", [0, 1, 1, 2], [(0, 0, 0), (1, 0, 0), (5, 0, 0), (6, 0, 0)])
        self.assertPlaysAlike(self.write("a.glb", draft.glb()), "move", 2e-5)

    def test_events_and_empty_clips_survive(self):
        draft = arm()
        draft.json["animations"][0]["extras"] = {"loop": "once", "events": [{"time": 0.5, "name": 'a "step"'}]}
        draft.json["animations"].insert(0, {"name": "still", "channels": [], "samplers": []})
        still, move = self.exported(self.write("a.glb", draft.glb())).json["animations"]
        self.assertEqual((still["name"], len(still["channels"])), ("still", 1))
        self.assertEqual(move["extras"], draft.json["animations"][1]["extras"])

    def test_what_gltf_forbids_is_mended(self):
        draft = Draft()
        joints = [draft.add("nodes", translation=[0, 0, z]) for z in (0, 3)]
        draft.mesh(attributes={"JOINTS_0": draft.accessor([(0, 1, 2, 0)] * 3, "B"),
                               "WEIGHTS_0": draft.accessor([(1, 1, 1, 0)] * 3),
                               "NORMAL": draft.accessor([(0, 0, 2), (0, 0, 0), (0, 3, 4)])},
                   node={"skin": draft.add("skins", joints=joints + joints[1:])})
        glb = self.exported(self.write("a.glb", draft.glb()))
        self.assertEqual(len(set(glb.json["skins"][0]["joints"])), 3)
        self.assertEqual(len(glb.json["scenes"][0]["nodes"]), 1)
        self.assertNear([math.hypot(*normal) for normal in glb.attribute("NORMAL")], (1, 1, 1), 1e-6)
        self.assertNear([sum(weights) for weights in glb.attribute("WEIGHTS_0")], (1, 1, 1), 1e-7)
        self.assertNear(self.points("out.glb")[0], (0, 0, 2))

    def test_a_refusal_loses_nothing(self):
        file = self.write("a.glb", arm().glb())
        self.refused("export", file, "-o", "a.glb", status=2, naming=["overwrite"])
        self.refused("export", file, "-o", "a.gltf", status=2, naming=[".glb"])
        self.refused("export", self.write("bad.glb", "{"), "-o", "a.glb")
        self.assertEqual(file.read_bytes(), arm().glb())


if __name__ == "__main__":
    unittest.main()
