import json
import math
import subprocess
import unittest

from harness import DATA, SINEW, CliTest, example

TRAM = DATA / "bends"


FBX_SQUARE = """
  Model: {id}, "Model::{name}", "Mesh" {{ }}
  Geometry: {id}0, "Geometry::", "Mesh" {{
    Vertices: *12 {{ a: 0,0,0,100,0,0,100,100,0,0,100,0 }}
    PolygonVertexIndex: *4 {{ a: 0,1,2,-4 }}
    LayerElementUV: 0 {{
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "Direct"
      UV: *8 {{ a: {uvs} }}
    }}
  }}"""


def turned(point, degrees):
    x, y, z = point
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return cos * x + sin * z, y, cos * z - sin * x


class BendTest(CliTest):
    """The gangway runs along x from -1 to 1, and its twin's UV x rises evenly along it."""

    def recipe(self, model="gangway.glb", **bend):
        recipe = json.loads((TRAM / "recipe.json").read_text())
        return self.write("tram.json", {**recipe, "model": str(TRAM / model), "bends": [recipe["bends"][0] | bend]})

    def gangway(self, file, time):
        meshes = self.samples(file, "--clip", "curve", "--time", time, "--vertices")[0]["meshes"]
        self.assertEqual(sorted(mesh["node"] for mesh in meshes), ["CarFront", "CarRear", "Gangway"])
        return next(mesh for mesh in meshes if mesh["node"] == "Gangway")["positions"]

    def assertBent(self, rest, bent, rear, front):
        self.assertEqual(len(rest), len(bent))
        for before, after in zip(rest, bent):
            u = (before[0] + 1) / 2
            self.assertNear(after, [(1 - u) * a + u * b for a, b in zip(turned(before, rear), turned(before, front))], 3e-4)

    def assertCurves(self, file):
        self.assertBent(self.gangway(file, 0), self.gangway(file, 1), 0, 30)

    def test_a_twin_and_a_ramp_bend_alike(self):
        self.assertCurves(self.recipe())
        self.assertCurves(self.recipe(weights="auto"))

    def test_x3d(self):
        done = subprocess.run([SINEW, "info", TRAM / "gangway.x3d"], capture_output=True, text=True)
        if "assimp" in done.stderr:
            self.skipTest("built without assimp")
        self.assertCurves(self.recipe("gangway.x3d"))
        text = (TRAM / "gangway.x3d").read_text().replace('translation="0.000000 1.8', 'translation="0.000000 1.803', 1)
        self.refused("info", self.write("moved.x3d", text), naming=["moved.x3d", "@2m_Gangway", "3.00 mm"])

    def test_fbx_with_two_targets(self):
        objects = FBX_SQUARE.format(id=1, name="Flap", uvs="0,0,0,0,0,0,0,0")
        objects += FBX_SQUARE.format(id=2, name="@2m_Flap", uvs="0,0,1,0,0.25,0.5,0,1")
        links = "".join(f'  C: "OO",{child},{parent}\n' for child, parent in [(1, 0), (10, 1), (2, 0), (20, 2)])
        self.write("flap.fbx", "; FBX 7.4.0 project file\nFBXHeaderExtension: {\n  FBXVersion: 7400\n}\n"
                   f"Objects: {{{objects}\n}}\nConnections: {{\n{links}}}\n")
        tracks = [{"node": node, "channel": "position", "times": [0], "values": [[0, 0, z]]} for node, z in [("a", 1), ("b", 10)]]
        file = self.write("flap.json", {"model": "flap.fbx", "nodes": {name: {"position": [0, 0, 0]} for name in "ab"},
                                        "bends": [{"mesh": "Flap", "targets": ["a", "b"]}], "clips": {"c": {"tracks": tracks}}})
        [mesh] = self.samples(file, "--clip", "c", "--time", 0, "--vertices")[0]["meshes"]
        self.assertEqual(sorted(round(z, 4) for _, _, z in mesh["positions"]), [0, 1, 5.25, 10])

    def test_packs_and_exports_keep_the_bend_and_the_uvs(self):
        self.sinew("build", self.recipe(), "-o", "tram.sinew")
        self.sinew("export", "tram.sinew", "-o", "tram.glb")
        for file in "tram.sinew", "tram.glb":
            self.assertCurves(file)
            self.assertEqual(next(mesh for mesh in self.info(file)["meshes"] if mesh["node"] == "Gangway")["uv_sets"], 2)

    def test_mistakes(self):
        self.assertIn("falls", self.sinew("info", self.recipe(base="Hinge", targets="CarRear")).stderr)
        self.assertEqual(self.sinew("info", self.recipe()).stderr, "")
        self.refused("info", self.recipe(mesh="Gangwy"), naming=["bends[0]", "'Gangway'"])
        self.refused("info", self.recipe(targets=[]), naming=["bends[0].targets"])
        self.refused("info", self.recipe(mesh="CarFront"), naming=["no second UV set"])

    def test_a_host_moves_the_cars(self):
        bends = [{"mesh": "Gangway", "base": "CarRear", "targets": ["CarFront"]}]
        self.sinew("build", self.write("cars.json", {"model": str(TRAM / "gangway.glb"), "bends": bends}), "-o", "cars.sinew")

        def vertices(degrees):
            command = [example("move_cars"), self.folder / "cars.sinew", str(degrees)]
            return [[float(word) for word in line.split()] for line in subprocess.check_output(command, text=True).splitlines()]

        self.assertGreater(len(vertices(0)), 300)
        self.assertBent(vertices(0), vertices(40), -20, 20)


if __name__ == "__main__":
    unittest.main()
