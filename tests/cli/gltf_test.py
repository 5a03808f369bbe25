import json
import os
import struct
import unittest

from format_harness import FormatTest, skip_if_left_out
from gltf_draft import HALF, TRIANGLE, Draft, arm, data_uri, png
from harness import DATA, position

BENT = [(-1, 0, 0), (0, 0, 1), (1, 0, 0), (1, 0, 1), (1, 1, 0), (1, 1, 1)]


class Reading(FormatTest):
    def test_every_container_gives_the_same_pose(self):
        draft = arm()
        self.write("sub/my arm.bin", draft.buffer)
        files = {"a.gltf": draft.gltf(), "B.GLB": draft.glb(), "c.vrm": draft.glb(), "d.vrma": draft.glb(),
                 "e.gltf": draft.gltf("sub/my%20arm.bin"), "f.gltf": draft.gltf("sub\\my arm.bin"),
                 "g.gltf": "\ufeff" + json.dumps(draft.gltf(), indent=1).replace("\n", "\r\n"), "h.gltf": draft.glb()}
        for name, content in files.items():
            with self.subTest(name):
                self.assertRows(self.points(self.write(name, content), 1), BENT)

    def test_compressed_meshes_keep_their_shape_and_uvs(self):
        for name in ("arm_meshopt.glb", "arm_draco.glb"):
            with self.subTest(name):
                file = DATA / "gltf" / name
                skip_if_left_out(file)
                self.assertRows(sorted([round(x, 2) for x in point] for point in self.points(file, 1)), BENT)
                self.assertRows(sorted([round(x, 2) for x in uv] for uv in self.exported(file).attribute("TEXCOORD_0")),
                                [(u, v) for u in (2, 3, 4) for v in (5, 6)])

    def test_strided_and_normalised_accessors(self):
        draft = Draft()
        view = draft.view(b"".join(struct.pack("<4x3h2x", x, 32767, -32768) for x in (0, 16384, 32767)), byteStride=12)
        packed = draft.add("accessors", bufferView=view, byteOffset=4, componentType=5122, normalized=True,
                           count=3, type="VEC3")
        node = draft.mesh(attributes={"POSITION": packed})
        draft.animate(node, "rotation", [0], [(0, 0, 90, 90)], code="b", normalized=True)
        file = self.write("a.gltf", draft.gltf())
        self.assertRows(self.points(file), [(0, 1, -1), (0.5, 1, -1), (1, 1, -1)])
        self.assertNear(self.points(file, 0)[2], (-1, 1, -1))

    def test_sparse_accessors_start_from_their_view_or_from_zero(self):
        draft = Draft()
        moved = draft.sparse(3, {1: (5, 0, 0)}, bufferView=draft.view(struct.pack("<9f", *sum(TRIANGLE, ()))))
        target = {"POSITION": draft.sparse(3, {2: (0, 0, 2)}), "NORMAL": draft.sparse(3, {0: (1, 0, 0)})}
        draft.mesh(attributes={"POSITION": moved, "NORMAL": draft.accessor([(0, 0, 1)] * 3)}, targets=[target],
                   node={"weights": [0.5]})
        draft.json["meshes"][0]["weights"] = [1]
        self.assertRows(self.points(self.write("a.gltf", draft.gltf())), [(0, 0, 0), (5, 0, 0), (0, 1, 1)])

    def test_weights_are_normalised_over_all_sets(self):
        draft = Draft()
        joints = [draft.add("nodes", translation=[0, 0, z]) for z in (0, 4)]
        sets = {f"JOINTS_{i}": draft.accessor([(i, 0, 0, 0)] * 3, "B") for i in (0, 1)}
        sets.update({f"WEIGHTS_{i}": draft.accessor([(w, 0, 0, 0)] * 3, "B", normalized=True)
                     for i, w in enumerate((30, 90))})
        draft.mesh(attributes=sets, node={"skin": draft.add("skins", joints=joints), "translation": [9, 9, 9]})
        self.assertNear(self.points(self.write("a.gltf", draft.gltf()))[1], (1, 0, 3))

    def test_strips_fans_and_loops_become_lists(self):
        wanted = {2: [0, 1, 1, 2, 2, 3, 3, 0], 3: [0, 1, 1, 2, 2, 3], 5: [0, 1, 2, 1, 3, 2], 6: [0, 1, 2, 0, 2, 3]}
        for mode, indices in wanted.items():
            draft = Draft()
            draft.mesh(attributes={"POSITION": draft.accessor(TRIANGLE + [(1, 1, 0)])}, mode=mode)
            glb = self.exported(self.write("a.gltf", draft.gltf()))
            self.assertEqual([i for i, in glb.rows(glb.primitive()["indices"])], indices)

    def test_cubic_weights_are_split_by_target(self):
        draft = Draft()
        node = draft.mesh(targets=[{"POSITION": draft.accessor([offset] * 3)} for offset in ((1, 0, 0), (0, 1, 0))])
        draft.animate(node, "weights", [0, 2], [0, 0, 0, 1, 2, 0, 0, 0, 1, 1, 0, 0], "CUBICSPLINE")
        self.assertNear(self.points(self.write("a.gltf", draft.gltf()), 1)[0], (1, 1, 0))

    def test_a_pointer_to_a_node_is_followed(self):
        draft = Draft()
        node = draft.add("nodes", name="a", matrix=[0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1], children=[1])
        draft.animate(node, "translation", [0, 1], [(0, 0, 0), (0, 0, 4)])
        draft.add("nodes", name="b", translation=[1, 0, 0])
        draft.json["animations"][0]["channels"][0]["target"] = {
            "path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/translation"}}}
        sample, = self.samples(self.write("a.gltf", draft.gltf()), "--clip", "move", "--time", 0.5)
        self.assertNear(position(sample, "b"), (0, 2, 2))

    def test_only_the_default_scene_has_meshes(self):
        draft = Draft()
        for name in ("first", "second"):
            draft.json["scene"] = draft.add("scenes", nodes=[draft.mesh(name)])
        info = self.info(self.write("a.gltf", draft.gltf()))
        self.assertEqual(([mesh["node"] for mesh in info["meshes"]], len(info["nodes"])), (["second"], 2))

    def test_a_texture_transform_reaches_only_its_own_primitive(self):
        draft = Draft()
        transform = {"offset": [10, 20], "scale": [2, 3], "rotation": 1.5707963}
        material = draft.textured(data_uri(png()), extensions={"KHR_texture_transform": transform})
        draft.mesh(attributes={"TEXCOORD_0": draft.accessor([(0, 0), (1, 0), (0, 1)])}, material=material)
        draft.mesh("plain", draft.json["meshes"][0]["primitives"][0]["attributes"])
        glb = self.exported(self.write("a.gltf", draft.gltf()))
        self.assertRows(glb.attribute("TEXCOORD_0"), [(10, 20), (10, 18), (13, 20)])
        self.assertRows(glb.attribute("TEXCOORD_0", 1), [(0, 0), (1, 0), (0, 1)])

    def test_a_pack_is_a_source(self):
        self.sinew("build", self.write("a.glb", arm().glb()), "-o", "a.sinew")
        self.sinew("build", "a.sinew", "-o", "b.sinew", "--scale", 2)
        self.assertRows(self.points("b.sinew", 1), [[2 * x for x in point] for point in BENT], 1e-2)


class Textures(FormatTest):
    def model(self, uri):
        draft = Draft()
        draft.mesh(material=draft.textured(uri))
        draft.json["extensionsRequired"] = ["KHR_texture_basisu", "KHR_materials_unlit"]
        return self.write("model/a.gltf", draft.gltf())

    def test_one_that_cannot_be_used_costs_a_warning(self):
        self.write("model/a.webp", b"RIFF\x10\0\0\0WEBPVP8 " + bytes(20))
        self.write("private.png", png())
        for uri in ("a.webp", "missing.png", "../private.png"):
            self.assertIn(uri, self.sinew("info", self.model(uri)).stderr)
            self.assertNotIn("images", self.exported(self.model(uri)).json)

    def test_a_tga_from_another_machine_is_found_and_becomes_png(self):
        self.write("model/textures/a.tga", struct.pack("<2xB9xHHBB", 2, 1, 1, 24, 0) + b"\1\2\3")
        glb = self.exported(self.model("C:\\art\\a.tga"))
        view = glb.json["bufferViews"][glb.json["images"][0]["bufferView"]]
        self.assertEqual(glb.buffer[view["byteOffset"]:][:4], b"\x89PNG")


class Refusals(FormatTest):
    def test_buffers_stay_inside_the_models_folder(self):
        draft = arm()
        outside = self.write("model-data/arm.bin", draft.buffer)
        (self.folder / "model").mkdir()
        os.symlink(outside, self.folder / "model/link.bin")
        for uri in ("../model-data/arm.bin", "%2e%2e/model-data/arm.bin", str(outside), "link.bin"):
            file = self.write("model/a.gltf", draft.gltf(uri))
            self.refused("info", file, naming=["a.gltf", "outside the model's folder"])
            self.sinew("info", file, "--allow-path", "model-data")
        self.refused("info", self.write("a.gltf", draft.gltf(outside.as_uri())), naming=["URL"])
        os.mkfifo(self.folder / "pipe.bin")
        self.refused("info", self.write("a.gltf", draft.gltf("pipe.bin")), naming=["not a plain file"])

    def test_wrong_files_are_named_for_what_they_are(self):
        glb = arm().glb()
        causes = {"empty": b"", "Git LFS": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n",
                  "web page": b"\n<!DOCTYPE html><html>", "ZIP": b"PK\3\4" + bytes(30), ".fbx file": b"Kaydara FBX Binary  \0",
                  f"truncated at byte {len(glb) - 1}": glb[:-1],
                  "line 2, column": b'{"asset": {},\n "nodes": [,]}',
                  "UTF-16": "{}".encode("utf-16"), "not glTF": b"{}", "glTF 1.0": b'{"asset": {"version": "1.0"}}',
                  "nested": b'{"extras":' + b"[" * 5000 + b"]" * 5000 + b"}"}
        for cause, content in causes.items():
            self.refused("build", self.write("a.glb", content), "-o", "a.sinew", naming=["a.glb", cause])
        self.assertFalse((self.folder / "a.sinew").exists())
        self.refused("info", "none.glb", naming=["none.glb", "No such file"])
        self.refused("info", self.write("a.docx", "words"), naming=["a.docx", ".gltf"])

    def test_faults_are_placed(self):
        faults = [(("nodes", 1, "children"), [0], ["ancestor"]),
                  (("nodes", 2, "children"), [1], ["nodes[2] 'body'", "already has the parent"]),
                  (("nodes", 1, "translation"), [1, 2], ["nodes[1] 'elbow'", "3 finite numbers"]),
                  (("skins", 0, "joints"), [0, 7], ["skins[0]", "nodes[7]"]),
                  (("skins", 0, "joints"), [0], ["joint"]),
                  (("accessors", 1, "count"), 1000, ["accessors[1]", "run past"]),
                  (("accessors", 2, "count"), 5, ["NORMAL has 5 elements for 6"]),
                  (("bufferViews", 0, "byteOffset"), 2 ** 31, ["bufferViews[0]", "run past"]),
                  (("buffers", 0, "byteLength"), 10 ** 6, ["buffers[0]", "truncated"]),
                  (("animations", 0, "samplers", 0, "interpolation"), "LINAER", ["channels[0]", "'LINEAR'"]),
                  (("animations", 0, "samplers", 0, "interpolation"), "CUBICSPLINE", ["need 6 values"]),
                  (("extensionsRequired",), ["XYZ_shapes"], ["XYZ_shapes"]),
                  (("nodes",), [{}] * 65536, ["limit of 65535"])]
        for path, value, words in faults:
            with self.subTest(path):
                document = place = arm().gltf()
                for key in path[:-1]:
                    place = place[key]
                place[path[-1]] = value
                self.refused("info", self.write("a.gltf", json.dumps(document)), naming=["a.gltf", *words])

    def test_keys_must_be_finite_and_in_order(self):
        for times, w, cause in (([1, 0], HALF, "never fall"), ([0, 1], float("inf"), "not finite")):
            draft = Draft()
            draft.animate(draft.add("nodes"), "rotation", times, [(0, 0, 0, 1), (0, 0, HALF, w)])
            del draft.json["accessors"][1]["max"]
            self.refused("info", self.write("a.gltf", draft.gltf()), naming=[cause])


if __name__ == "__main__":
    unittest.main()
