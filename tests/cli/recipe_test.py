import math
import os
import shutil
import subprocess
import time
import unittest

from harness import SINEW, CliTest, position
from models import Model

BVH = """HIERARCHY
ROOT hips
{
  OFFSET 0 0 0
  CHANNELS 3 Xposition Yposition Zposition
  End Site
  {
    OFFSET 0 10 0
  }
}
MOTION
Frames: 2
Frame Time: 1
0 0 0
%d 0 0
"""


def track(node, channel, values, **keys):
    return {"node": node, "channel": channel, "times": list(range(len(values))), "values": values, **keys}


def turn(node, degrees):
    return {"tracks": [track(node, "euler", [[0, 0, 0], degrees])]}


class RecipeTest(CliTest):
    def setUp(self):
        super().setUp()
        hero = Model().node("hips").node("hand", "hips", translation=[1, 0, 0]).mesh("hat", "hips")
        self.write("hero.gltf", hero.mesh("face", morphs=["smile", "blink"]).slide("walk", "hips").json())

    def recipe(self, **sections):
        return self.write("recipe.json", {"model": "hero.gltf", **sections})

    def at(self, recipe, time, node, clip="c"):
        return position(self.samples(recipe, "--clip", clip, "--time", time)[0], node)

    def meshes(self, recipe, time=1, clip="c"):
        sample = self.samples(recipe, "--clip", clip, "--time", time, "--vertices")[0]
        return {mesh["node"]: mesh["positions"] for mesh in sample["meshes"]}

    def durations(self, recipe):
        return {clip["name"]: clip["duration"] for clip in self.info(recipe)["clips"]}


class Nodes(RecipeTest):
    def test_springs_and_chains_bend_new_nodes_as_they_do_a_models_own(self):
        graphs = {"spring": {"root": {"type": "spring", "node": "walk", "joints": ["a", "c"], "gravity": [0, 0, 40]}},
                  "chain": {"root": {"type": "chain", "node": "walk", "joints": ["a", "c"], "target": [1, 2, 1]}}}
        nodes = {name: {"position": [0, 3 - i, 0], "parent": parent}
                 for i, (name, parent) in enumerate([("a", "hips"), ("b", "a"), ("c", "b")])}
        own = Model().node("hips").node("a", "hips", translation=[0, 3, 0]).node("b", "a", translation=[0, -1, 0])
        self.write("own.gltf", own.node("c", "b", translation=[0, -1, 0]).slide("walk", "hips").json())
        files = self.recipe(nodes=nodes, graphs=graphs), self.write("own.json", {"model": "own.gltf", "graphs": graphs})
        for graph in graphs:
            got, wanted = (self.samples(file, "--graph", graph, "--time", 0.3)[0] for file in files)
            self.assertGreater(position(wanted, "c")[2], 0.05)
            for name in "bc":
                self.assertNear(position(got, name), position(wanted, name), 1e-3)

    def test_a_new_parent_moves_nothing_at_rest_and_does_not_shear(self):
        tilt = [0, 0, math.sin(0.3), math.cos(0.3)]
        model = Model().node("car", scale=[4, 1, -2], rotation=tilt).node("door", "car", rotation=tilt)
        self.write("hero.gltf", model.mesh("trailer", translation=[3, 0, 0], scale=[2, 1, 1]).json())
        recipe = self.recipe(nodes={"trailer": {"parent": "hinge"}, "hinge": {"position": [1, 0, 0], "parent": "door"}},
                             clips={"c": turn("hinge", [0, 0, 90])})
        for time, corners in ((0, [[3, 0, 0], [5, 0, 0], [3, 1, 0]]), (1, [[1, 2, 0], [1, 4, 0], [0, 2, 0]])):
            for got, wanted in zip(self.meshes(recipe, time)["trailer"], corners):
                self.assertNear(got, wanted)

    def test_a_node_follows_its_new_parent_and_keeps_its_own_tracks(self):
        tracks = [track("hand", "position", [[1, 5, 0]]), track("face", "position", [[0, 0, 2]])]
        recipe = self.recipe(nodes={"face": {"parent": "hand"}}, clips={"c": {"tracks": tracks}})
        self.assertNear(self.at(recipe, 0, "face"), [0, 5, 2])

    def test_a_parent_and_child_can_swap(self):
        recipe = self.recipe(nodes={"hips": {"parent": "hand"}, "hand": {"parent": "face"}},
                             clips={"c": turn("hand", [0, 0, 90])})
        self.assertNear(self.at(recipe, 1, "hips"), [1, -1, 0])

    def test_a_recipe_needs_no_model(self):
        recipe = self.write("r.json", {"nodes": {"a": {"position": [0, 0, 0]}, "b": {"position": [1, 0, 0], "parent": "a"}},
                                       "clips": {"c": turn("a", [0, 0, 90])}})
        self.assertNear(self.at(recipe, 1, "b"), [0, 1, 0])


class Meshes(RecipeTest):
    def test_rigid_meshes_keep_their_place_on_their_parent(self):
        kit = Model().node("rig:hand", translation=[9, 9, 9]).mesh("blade", "rig:hand", translation=[0, 1, 0])
        self.write("kit.gltf", kit.mesh("gem", "blade", translation=[0, 1, 0]).json())
        meshes = self.meshes(self.recipe(attach=["kit.gltf"]), clip="walk")
        self.assertNear(meshes["blade"][0], [3, 1, 0])
        self.assertNear(meshes["gem"][0], [3, 2, 0])

    def test_a_prop_of_several_groups_stays_in_one_piece(self):
        prop = Model().node("root", translation=[9, 0, 0]).node("tip", "root", translation=[0, 2, 0])
        self.write("prop.gltf", prop.mesh("grip", "root").mesh("head", "tip").json())
        entry = {"file": "prop.gltf", "node": "hand", "scale": 0.5, "position": [0, 0, 1], "euler": [0, 0, 90]}
        meshes = self.meshes(self.recipe(attach=[entry]), 0, "walk")
        self.assertNear(meshes["grip"][1], [1, 0.5, 1])
        self.assertNear(meshes["head"][0], [0, 0, 1])

    def test_removing_and_replacing(self):
        self.write("kit.gltf", Model().node("hand").mesh("hat", "hand").mesh("spare", "hand").json())
        meshes = self.meshes(self.recipe(attach=["kit.gltf"], remove=["spare", "hat", "face"]), clip="walk")
        self.assertEqual(list(meshes), ["hat"])
        self.assertNear(meshes["hat"][0], [3, 0, 0])

    def test_attached_morphs_take_tracks(self):
        self.write("kit.gltf", Model().node("hand").mesh("bow", joints=["hand"], morphs=["bend", "draw"]).json())
        tracks = [track("bow", "morph", [0, 1], target="draw"), track("face", "morph", [0, 0.5], target=0)]
        meshes = self.meshes(self.recipe(attach=["kit.gltf"], clips={"c": {"tracks": tracks}}))
        self.assertNear(meshes["bow"][0], [1, 0, 2])
        self.assertNear(meshes["face"][0], [0, 0, 0.5])

    def test_attached_morphs_follow_their_namesakes_unless_they_are_keyed(self):
        self.write("kit.gltf", Model().node("hips").mesh("beard", joints=["hips"], morphs=["curl", "smile"]).json())
        smile = track("face", "morph", [0, 0.5], target="smile")
        own = track("beard", "morph", [0, 2], target="smile")
        self.write("smiling.json", {"model": "hero.gltf", "clips": {"before": {"tracks": [smile]}}})
        self.write("bearded.json", {"model": "smiling.json", "attach": ["kit.gltf"]})
        recipe = self.recipe(model="bearded.json", clips={"after": {"tracks": [smile]}, "c": {"tracks": [smile, own]}})
        self.sinew("export", recipe, "-o", "out.glb")
        for file in (recipe, "out.glb"):
            for clip, height in (("before", 1), ("after", 1), ("c", 4)):
                self.assertNear(self.meshes(file, clip=clip)["beard"][0], [0, 0, height])

    def test_one_attachment_needs_no_list_and_a_misspelt_file_gets_a_hint(self):
        self.write("Kit.gltf", Model().node("hand").mesh("bow", "hand").json())
        self.assertNear(self.meshes(self.recipe(attach={"file": "Kit.gltf"}), clip="walk")["bow"][0], [3, 0, 0])
        self.refused("info", self.recipe(attach="kit.glft"), naming=["kit.glft", "did you mean 'Kit.gltf'"])

    def test_attachments_past_the_limit_are_refused_before_any_is_read(self):
        self.refused("info", self.recipe(attach=["absent.gltf"] * 1001), naming=["attach", "1000 entries"])

    def test_what_cannot_be_attached_is_named(self):
        self.write("kit.gltf", Model().node("hand").node("tail").mesh("cape", joints=["hand", "tail"])
                   .mesh("bell", "tail").mesh("sword").json())
        for mesh, words in (("cape", ["joint", "'tail'"]), ("bell", ["parent", "'tail'"]), ("sword", ["'node'"]),
                            ("cap", ["did you mean 'cape'"])):
            recipe = self.recipe(attach=[{"file": "kit.gltf", "meshes": mesh}])
            self.refused("info", recipe, naming=["attach[0]", "kit.gltf", mesh, *words])


class Clips(RecipeTest):
    def test_a_file_gives_its_only_clip_and_warns_of_the_rest(self):
        self.write("sub/take.gltf", Model().node("tail").node("mixamorig:hand").slide("x", "mixamorig:hand", "tail").json())
        recipe = self.recipe(clips={"c": "sub\\take.gltf"})
        self.assertNear(self.at(recipe, 1, "hand"), [2, 0, 0])
        self.assertRegex(self.sinew("info", recipe).stderr, "clips.c: .*'tail'")

    def test_a_frame_put_before_a_take_costs_a_warning_that_says_how_to_drop_it(self):
        def warnings(first_frame, **keys):
            joint = "{ OFFSET 1 0 0 CHANNELS 3 Zrotation Xrotation Yrotation"
            self.write("take.bvh", f"HIERARCHY ROOT hips {joint} JOINT hand {joint} }} }} MOTION Frames: 3 Frame Time: 0.01\n"
                       + "".join(f"{degrees} 0 0 {degrees} 0 0\n" for degrees in (first_frame, 80, 81)))
            return self.sinew("info", self.recipe(clips={"c": {"file": "take.bvh", **keys}})).stderr

        self.assertRegex(warnings(0), r'clips.c: the first frame .* "from": 0\.01 ')
        self.assertNotIn("first frame", warnings(0, **{"from": 0.01}))
        self.assertNotIn("first frame", warnings(79))

    def test_entries_start_from_the_model_or_each_other_in_any_order(self):
        recipe = self.recipe(model={"file": "hero.gltf", "clips": []},
                             clips={"c": {"clip": "end", "to": 0.25}, "end": {"clip": "walk", "from": 0.5, "duration": 3}})
        self.assertEqual(self.durations(recipe), {"c": 0.25, "end": 3})
        self.assertNear(self.at(recipe, 9, "hips"), [1.5, 0, 0])

    def test_an_entry_changes_the_clip_of_its_name(self):
        recipe = self.recipe(clips={"walk": {"from": 0.5, "additive": "first"}, "c": {"clip": "walk"}})
        self.assertEqual(self.durations(recipe), {"walk": 0.5, "c": 1})
        self.assertNear(self.at(recipe, 0.5, "hips", "walk"), [1, 0, 0])

    def test_masks_and_tracks_on_a_clip(self):
        self.write("take.gltf", Model().node("hips").node("hand").slide("c", "hips", "hand", to=(5, 0, 0)).json())
        recipe = self.recipe(clips={"c": {"file": "take.gltf", "mask": {"hips": 1, "hand": 0}, **turn("hips", [0, 0, 90])}})
        self.assertNear(self.at(recipe, 1, "hand"), [5, 1, 0])

    def test_interpolations(self):
        zero, four = [0, 0, 0], [4, 0, 0]
        for interpolation, values, x in (("step", [zero, four], 0), ("cubic", [zero, four], 1),
                                         ("cubic", [[zero, zero, zero], [zero, four, zero]], 0.625),
                                         ("cubic", [zero, zero, zero, zero, four, zero], 0.625)):
            keys = {**track("hips", "position", values, interpolation=interpolation), "times": [0, 1]}
            self.assertNear(self.at(self.recipe(clips={"c": {"tracks": [keys]}}), 0.25, "hips"), [x, 0, 0])

    def test_files_with_no_unit_share_the_scale_of_the_model(self):
        self.write("a.bvh", BVH % 100)
        self.write("b.bvh", BVH % 300)
        recipe = self.recipe(model={"file": "a.bvh", "scale": 0.01},
                             clips={"c": "b.bvh", "d": {"file": "a.bvh", "scale": 0.1}})
        self.assertNear(self.at(recipe, 1, "hips"), [3, 0, 0])
        self.assertNear(self.at(recipe, 1, "hips", "d"), [10, 0, 0])
        self.assertEqual(self.sinew("info", recipe).stderr, "")
        self.assertIn("no unit", self.sinew("info", self.recipe(clips={"c": "b.bvh"})).stderr)


class Files(RecipeTest):
    def test_recipes_and_packs_are_files_like_any_other(self):
        self.write("sub/base.json", {"model": "../hero.gltf", "remove": "hat", "clips": {"up": turn("hips", [0, 0, 90])}})
        self.sinew("build", "sub/base.json", "-o", "base.sinew")
        for base in "sub/base.json", "base.sinew":
            recipe = self.recipe(model=base, attach=[{"file": "hero.gltf", "meshes": "hat"}],
                                 clips={"c": {"file": base, "clip": "up"}})
            self.assertNear(self.meshes(recipe)["hat"][1], [0, 1, 0], 2e-4)

    def test_a_linked_recipe_names_files_beside_the_link(self):
        self.write("sub/hero.gltf", Model().node("hips").slide("walk", "hips", to=(7, 0, 0)).json())
        (self.folder / "sub/base.json").symlink_to(self.write("base.json", {"model": "hero.gltf"}))
        self.assertNear(self.at(self.recipe(model="base.json", clips={"c": "sub/base.json"}), 1, "hips"), [7, 0, 0])

    def test_a_cycle_is_refused(self):
        self.write("other.json", {"model": "hero.gltf", "attach": ["./recipe.json"]})
        self.refused("info", self.recipe(model="other.json"), naming=["other.json", "includes itself"])

    def test_a_file_that_is_named_many_times_is_read_once(self):
        for level in range(25):
            below = f"{level - 1}.json" if level else "hero.gltf"
            self.write(f"{level}.json", {"model": below, "clips": {name: {"file": below, "clip": "walk"} for name in "ab"}})
        self.assertEqual(list(self.durations("24.json")), ["walk", "a", "b"])

    def test_comments_and_trailing_commas(self):
        self.write("r.json", '\ufeff// hero\r\n{"model": "hero.gltf", /* "x": 1, */\n"clips": {"a//b,]": {"clip": "walk",},}, }')
        self.assertEqual(list(self.durations("r.json")), ["walk", "a//b,]"])
        self.refused("info", self.write("r.json", '/* a\nb */ {"model": "hero.gltf",\n"remove": [,]}'), naming=["line 3"])
        self.refused("info", self.write("r.json", '{"model": "a", "model": "b"}'), naming=["duplicate"])
        self.refused("info", self.write("r.json", r'{"model": "a\u0000"}'), naming=["line 1", "holds a NUL character"])
        self.refused("info", self.write("r.json", '{"model": "é"}'.encode("latin-1")), naming=["line 1", "save it as UTF-8"])

    def test_mistakes_give_their_place_and_cause(self):
        def one_track(**changes):
            return {"clips": {"c": {"tracks": [{**track("hips", "position", [[0, 0, 0]] * 2), **changes}]}}}

        for sections, words in (
                ({"clisp": {}}, ["'clisp'", "did you mean 'clips'"]),
                ({"model": None}, ["'model' is missing"]),
                ({"model": "gone.glb"}, ["model: ", "gone.glb"]),
                ({"remove": ["hta"]}, ["remove: ", "did you mean 'hat'"]),
                ({"nodes": {"hnad": {"parent": "hips"}}}, ["nodes.hnad", "did you mean 'hand'"]),
                ({"nodes": {"hand": {"position": [0, 0, 0]}}}, ["nodes.hand.position", "already"]),
                ({"nodes": {"hips": {"parent": "hand"}}}, ["'hips'", "cycle"]),
                ({"clips": {"c": {"clip": "wlak"}}}, ["clips.c.clip", "did you mean 'walk'"]),
                ({"clips": {"c": {"clip": "d"}, "d": {"clip": "c"}}}, ["itself"]),
                ({"clips": {"walk": {"to": 30}}}, ["clips.walk", "'to'", "0 to 1 s"]),
                ({"clips": {"walk": {"loop": "pingpong"}}}, ["clips.walk.loop", "did you mean 'ping-pong'"]),
                ({"clips": {"walk": {"channels": ["scale"]}}}, ["clips.walk", "nothing"]),
                ({"clips": {"walk": {"events": [{"time": 4, "name": "step"}]}}}, ["'step'", "4 s"]),
                (one_track(times=[1, 0]), ["clips.c.tracks[0].times[1]", "fall"]),
                (one_track(times=[0]), ["2 values for 1 times"]),
                (one_track(times=[0, "1"]), ["times[1]", "number"]),
                (one_track(times=[0, 1e300]), ["times[1]", "too large"]),
                (one_track(channel="rotation"), ["values[0]", "'euler'"]),
                (one_track(order="XYZ"), ["order", "'euler'"]),
                (one_track(node="face", channel="morph", values=[0, 1]), ["target", "2 morphs"]),
                ({"clips": {"c": {"tracks": turn("hand", [0, 0, 1])["tracks"] * 2}}}, ["track 1", "'hand'"])):
            with self.subTest(sections):
                self.refused("info", self.recipe(**sections), naming=["recipe.json", *words])


class Depfile(RecipeTest):
    BUILD_FILES = {
        "make": ("Makefile", f"out.sinew: recipe.json\n\t'{SINEW}' build $< -o $@ --depfile out.d\n-include out.d\n"),
        "ninja": ("build.ninja", f"rule sinew\n  command = '{SINEW}' build $in -o $out --depfile out.d\n"
                                 "  depfile = out.d\nbuild out.sinew: sinew recipe.json\n")}

    def test_it_lists_what_nested_files_read(self):
        model = Model().mesh("box")
        buffer = self.write("a b#$/box.bin", model.data)
        self.write("a b#$/box.gltf", {**model.gltf, "buffers": [{"uri": "box.bin", "byteLength": len(model.data)}]})
        self.write("box.json", {"model": "a b#$/box.gltf"})
        self.recipe(attach=[{"file": "box.json", "node": "hand"}])
        self.sinew("build", "recipe.json", "-o", "out.sinew", "--depfile", "out.d")
        rule = (self.folder / "out.d").read_text()
        self.assertCountEqual(rule.replace(" \\\n  ", "\0").splitlines()[0].split("\0"),
                              ["out.sinew:", "recipe.json", "hero.gltf", "box.json", r"a\ b\#$$/box.gltf",
                               r"a\ b\#$$/box.bin"])

        for tool, (name, text) in self.BUILD_FILES.items():
            if not shutil.which(tool):
                continue
            self.write(name, text)
            builds = []
            for touch in False, False, True:
                if touch:
                    time.sleep(0.02)
                    buffer.touch()
                done = subprocess.run([tool], cwd=self.folder, capture_output=True, text=True, check=True, env={"PATH": os.environ["PATH"]})
                builds.append("--depfile" in done.stdout)
            self.assertEqual(builds[1:], [False, True], tool)

    def test_a_name_that_make_would_run_is_refused(self):
        self.write("a;b.gltf", Model().node("a").json())
        self.refused("build", self.recipe(model="a;b.gltf"), "-o", "out.sinew", "--depfile", "out.d", naming=["';'"])
        self.assertFalse((self.folder / "out.sinew").exists())


if __name__ == "__main__":
    unittest.main()
