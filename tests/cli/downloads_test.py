"""Files as Mixamo, Blender and VRM's exporters write them."""
import unittest

from harness import CliTest, position
from models import Model
from pictures import flag, needs
from retarget_test import dwarf, take

VRM_BONES = {"hips": "pelvis", "spine": "spine_01", "chest": "spine_02", "head": "head"}
for side in ("left", "right"):
    for bone, name in (("UpperLeg", "thigh"), ("LowerLeg", "calf"), ("Foot", "foot"), ("Toes", "ball"),
                       ("UpperArm", "upperarm"), ("LowerArm", "lowerarm"), ("Hand", "hand")):
        VRM_BONES[side + bone] = f"{name}_{side[0]}"


def avatar(extension):
    """The dwarf with a left thumb, and only its table to tell what its nodes are."""
    model = dwarf()
    nodes = model["nodes"]
    index = {node["name"]: i for i, node in enumerate(nodes)}
    bones = {bone: index[name] for bone, name in VRM_BONES.items()}
    parent = index["hand_l"]
    for joint in ("Proximal", "Intermediate", "Distal") if extension == "VRM" else ("Metacarpal", "Proximal", "Distal"):
        nodes[parent]["children"] = [len(nodes)]
        parent = bones["leftThumb" + joint] = len(nodes)
        nodes.append({"translation": [0.02, 0, 0.02]})
    for i, node in enumerate(nodes):
        node["name"] = f"b{i}"
    table = {bone: {"node": node} for bone, node in bones.items()}
    if extension == "VRM":
        table = [{"bone": bone, "node": node} for bone, node in bones.items()] + [{"bone": "jaw", "node": -1}]
    return {**model, "extensions": {extension: {"humanoid": {"humanBones": table}}}}, bones


class Vrm(CliTest):
    def test_the_table_decides_and_lasts_through_packs_and_export(self):
        for extension, file in (("VRM", "a.vrm"), ("VRMC_vrm", "a.vrm"), ("VRMC_vrm_animation", "a.vrma")):
            model, bones = avatar(extension)
            self.sinew("build", self.write(file, model), "-o", "a.sinew")
            self.sinew("export", "a.sinew", "-o", "a.glb")
            for info in map(self.info, (file, "a.sinew", "a.glb")):
                self.assertEqual(info["unsure"], [])
                self.assertEqual(info["humanoid"]["chest"], f"b{bones['chest']}")
                self.assertEqual([info["humanoid"][f"leftThumb{i}"] for i in (1, 2, 3)], ["b18", "b19", "b20"])

    def test_a_take_plays_as_on_the_same_body_with_plain_names(self):
        model, bones = avatar("VRMC_vrm")
        self.write("take.bvh", take())
        places = []
        for name, content, hand in (("a.vrm", model, f"b{bones['leftHand']}"), ("a.gltf", dwarf(), "hand_l")):
            self.write(name, content)
            recipe = self.write("r.json", {"model": name, "clips": {"c": {"file": "take.bvh", "retarget": True}}})
            self.assertEqual(self.sinew("info", recipe).stderr, "")
            places.append(position(self.samples(recipe, "--clip", "c", "--time", 0.7)[0], hand))
        self.assertNear(*places)

    def test_a_broken_table_costs_a_warning(self):
        table = {"humanoid": {"humanBones": {"hips": {"node": 99}}}}
        file = self.write("a.vrm", {**dwarf(), "extensions": {"VRMC_vrm": table}})
        self.assertIn("hips is node 99", self.sinew("info", file).stderr)
        self.assertEqual(self.info(file)["humanoid"]["hips"], "pelvis")


class Takes(CliTest):
    def test_mixamos_prefix_binds_however_it_is_written(self):
        names = ["Hips", "mixamorig:Hips", "mixamorig_Hips", "mixamorigHips", "mixamorig12Hips",
                 "Armature_mixamorig_Hips", "Character1_Hips"]
        for own, other in zip(names, names[1:] + names[:1]):
            self.write("a.gltf", Model().node(own).json())
            self.write("b.gltf", Model().node(other).slide("go", other).json())
            recipe = self.write("r.json", {"model": "a.gltf", "clips": {"c": "b.gltf"}})
            self.assertNear(position(self.samples(recipe, "--clip", "c", "--time", 1)[0], own), [2, 0, 0])

    def test_a_rig_with_other_axes_is_sent_to_retargeting(self):
        def rig(**keys):
            model = Model()
            model.gltf["nodes"] = dwarf()["nodes"]
            return model.node("Armature", children=[model.index("pelvis")], **keys).slide("go", "pelvis").json()

        self.write("a.gltf", rig())
        recipe = self.write("r.json", {"model": "a.gltf", "clips": {"c": "b.gltf"}})
        self.write("b.gltf", rig(translation=[5, 0, 0]))
        self.assertEqual(self.sinew("info", recipe).stderr, "")
        self.write("b.gltf", rig(rotation=[0.7071, 0, 0, 0.7071]))
        self.assertIn('add "retarget": "auto"', self.sinew("info", recipe).stderr)

    def test_a_still_take_is_passed_over(self):
        model = Model().mesh("Hips").slide("Take 001", "Hips", to=(0, 0, 0)).slide("mixamo.com", "Hips")
        recipe = self.write("r.json", {"model": "a.gltf", "clips": {"c": self.write("a.gltf", model.json()).name}})
        self.assertNear(position(self.samples(recipe, "--clip", "c", "--time", 1)[0], "Hips"), [2, 0, 0])

    @needs("render")
    def test_render_plays_the_first_clip_that_moves(self):
        model = flag()
        model["animations"].reverse()
        for output, clip in (("a.png", []), ("b.png", ["--clip", "Slide"])):
            self.sinew("render", self.write("a.gltf", model), "-o", output, "--size", 32, "--frames", 2, *clip)
        self.assertEqual((self.folder / "a.png").read_bytes(), (self.folder / "b.png").read_bytes())

    def test_a_clip_is_known_without_its_armatures_name(self):
        model = Model().node("Hips").slide("Rig|Walk", "Hips").slide("Rig|Run", "Hips").slide("Dog|Run", "Hips")
        file = self.write("a.gltf", model.json())
        self.assertNear(position(self.samples(file, "--clip", "Walk", "--time", 1)[0], "Hips"), [2, 0, 0])
        self.refused("pose", file, "--clip", "Run", naming=["'Rig|Run' or 'Dog|Run'"])
        recipe = self.write("r.json", {"model": "a.gltf", "clips": {"Walk": {"to": 0.5}, "c": {"clip": "Walk"}}})
        self.assertEqual(self.info(recipe)["clips"][-1]["duration"], 0.5)

    def test_another_recipes_timeline_serves_as_a_clip(self):
        self.write("a.gltf", Model().node("Hips").slide("go", "Hips").json())
        strips = ["go", {"clip": "go", "pin": "Hips"}]
        self.write("scene.json", {"model": "a.gltf", "timelines": {"cut": {"tracks": [{"strips": strips}]}}})
        for model, clip in (("scene.json", {}), ("a.gltf", {"file": "scene.json"})):
            recipe = self.write("r.json", {"model": model, "clips": {"c": {"clip": "cut", "from": 0.5, **clip}}})
            self.assertNear(position(self.samples(recipe, "--clip", "c", "--time", 1)[0], "Hips"), [3, 0, 0])

    def test_a_part_of_a_name_suggests_the_whole(self):
        file = self.write("a.gltf", Model().node("Hips").slide("Idle", "Hips").slide("Running_A", "Hips").json())
        self.refused("pose", file, "--clip", "run", naming=["did you mean 'Running_A'"])

    def test_a_pack_does_not_take_a_models_name(self):
        other = self.write("b.glb", "a model")
        self.refused("build", self.write("a.gltf", dwarf()), "-o", other, status=2, naming=["sinew export"])
        self.assertEqual(other.read_text(), "a model")


if __name__ == "__main__":
    unittest.main()
