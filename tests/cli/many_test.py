"""Recipes with hundreds of each thing, where a wrong look-up would give a neighbour's value."""
import struct
import unittest

from format_harness import FormatTest
from gltf_draft import Draft, data_uri, png
from harness import position

COUNT = 300


def slides():
    """Clip "rig|slide7" takes the root to x = 7."""
    draft = Draft()
    draft.add("nodes", name="root")
    for i in range(COUNT):
        draft.add("animations", name=f"rig|slide{i}", samplers=[], channels=[])
        draft.animate(0, "translation", [0, 1], [(0, 0, 0), (i, 0, 0)])
    return draft.glb()


def face(name, order):
    """Morph "shape7" moves the first vertex to x = 7."""
    draft = Draft()
    draft.add("nodes", name="root", children=[1])
    draft.mesh(name, targets=[{"POSITION": draft.sparse(3, {0: (i, 0, 0)})} for i in order])
    draft.json["meshes"][0]["extras"] = {"targetNames": [f"shape{i}" for i in order]}
    return draft.glb()


class Many(FormatTest):
    def root_at(self, file, *what):
        return position(self.samples(file, *what)[0], "root")[0]

    def test_clips_timelines_and_graphs_find_their_own(self):
        self.write("slides.glb", slides())
        numbers = range(COUNT)
        self.write("inner.json", {
            "model": "slides.glb",
            "clips": {f"copy{i}": {"clip": f"slide{i}"} for i in numbers},
            "timelines": {f"line{i}": {"tracks": [{"strips": [f"copy{i}"]}]} for i in numbers},
            "graphs": {f"graph{i}": {"root": f"line{i}"} for i in numbers}})
        self.write("outer.json", {
            "model": "inner.json",
            "clips": {"copy5": {"clip": "slide9"}, **{f"baked{i}": {"clip": f"line{i}"} for i in numbers}}})
        self.assertEqual(len(self.info("outer.json")["clips"]), 3 * COUNT)
        self.assertAlmostEqual(self.root_at("outer.json", "--graph", "graph123", "--time", 0.5), 61.5, 3)
        self.assertAlmostEqual(self.root_at("outer.json", "--clip", "baked299", "--time", 1), 299, 3)
        self.assertAlmostEqual(self.root_at("outer.json", "--timeline", "line5", "--time", 1), 9, 3)

    def test_clips_that_each_move_one_node_are_compressed_apart(self):
        draft = Draft()
        times = [key / 30 for key in range(31)]
        for i in range(COUNT):
            draft.add("nodes", name=f"node{i}", translation=[0, 0, 1], children=[i + 1] if i % 3 < 2 else [])
            draft.add("animations", name=f"rise{i}", samplers=[], channels=[])
            draft.animate(i, "translation", times, [(0, i * time * time / 100, 0) for time in times])
        self.sinew("build", self.write("a.glb", draft.glb()), "-o", "a.sinew", "--threads", 1)
        self.assertEqual([clip["max_error_node"] for clip in self.info("a.sinew")["clips"][120:123]].count(None), 0)
        pose = self.samples("a.sinew", "--clip", "rise121", "--time", 0.5)[0]
        self.assertNear(position(pose, "node122"), (0, 0.3025, 2), 1e-4)

    def test_attached_morphs_follow_their_namesakes(self):
        self.write("face.glb", face("face", range(COUNT)))
        self.write("beard.glb", face("beard", range(COUNT)[::-1]))
        tracks = [{"node": "face", "channel": "morph", "target": target, "times": [0], "values": [1]}
                  for target in ("shape200", 17)]
        file = self.write("a.json", {"model": "face.glb", "attach": "beard.glb", "clips": {"talk": {"tracks": tracks}}})
        self.assertNear(self.points(file, 0, mesh=1)[0], (217, 0, 0))

    def test_equal_skins_and_textures_are_kept_once(self):
        draft = Draft()
        draft.add("nodes", name="root")
        weights = {"JOINTS_0": draft.accessor([(0, 0, 0, 0)] * 3, "B"), "WEIGHTS_0": draft.accessor([(1, 0, 0, 0)] * 3)}
        for i in range(COUNT):
            bind = draft.accessor([[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, i % 100, 0, 0, 1]])
            draft.mesh(f"part{i}", weights, {"skin": draft.add("skins", joints=[0], inverseBindMatrices=bind)},
                       material=draft.textured(data_uri(png() + struct.pack("I", i % 50))))
        self.write("parts.glb", draft.glb())
        self.write("slides.glb", slides())
        glb = self.exported(self.write("a.json", {"model": "slides.glb", "attach": ["parts.glb", "parts.glb"]}))
        self.assertEqual((len(glb.json["skins"]), len(glb.json["images"])), (100, 50))
        self.assertNear(self.points("a.json", mesh=COUNT + 123)[0], (23, 0, 0))

    def test_a_chain_of_props_stays_in_one_piece(self):
        draft = Draft()
        draft.add("nodes", name="root", children=[1])
        for i in range(COUNT):
            draft.mesh(f"link{i}", node={"translation": [0, 1, 0], "children": [i + 2] if i + 1 < COUNT else []})
        self.write("chain.glb", draft.glb())
        self.write("slides.glb", slides())
        for where in ({}, {"node": "root"}):
            file = self.write("a.json", {"model": "slides.glb", "attach": {"file": "chain.glb", **where}})
            self.assertNear(self.points(file, 1, "slide4", mesh=COUNT - 1)[0], (4, COUNT, 0))


if __name__ == "__main__":
    unittest.main()
