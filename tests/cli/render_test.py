import unittest

from harness import CliTest
from pictures import flag, gif_delays, is_left_out, needs, png_of, read_png

RED, GREEN, BLUE = range(3)
ARMS = """HIERARCHY ROOT Hips { OFFSET 0 0 0 CHANNELS 3 Xposition Yposition Zposition
JOINT Left { OFFSET 50 40 0 CHANNELS 0 End Site { OFFSET 50 0 0 } }
JOINT Right { OFFSET -50 40 0 CHANNELS 0 End Site { OFFSET -50 0 0 } } }
MOTION
Frames: 2
Frame Time: 1
9000 90 0
9000 90 0
"""


@needs("render")
class RenderTest(CliTest):
    def still(self, model, *args, name="model.gltf"):
        self.done = self.sinew("render", self.write(name, model), "-o", "out.png", "--size", "96x64", "--yaw", 0,
                               "--pitch", 0, *args)
        return read_png(self.folder / "out.png")

    def test_a_subject_of_any_size_fills_the_picture(self):
        for size in (1e-4, 1, 1e5):
            left, top, right, bottom = self.still(flag(size), "--clip", "Rest").box(RED)
            self.assertNear((left, top, right, bottom), (21, 5, 74, 58), 2)

    def test_a_fixed_camera_shows_movement_and_a_sheet_shows_each_time(self):
        sheet = self.still(flag(travel=0.5), "--progress", "0,1")
        self.assertEqual((sheet.width, sheet.height), (192, 64))
        left, _, right, _ = sheet.box(RED)
        self.assertNear((left, right), (8, 183), 2)

    def test_the_camera_follows_a_traveller(self):
        self.assertNear(self.still(flag(travel=500), "--time", 0.6).box(RED), (21, 5, 74, 58), 2)
        left, _, right, _ = self.still(flag(travel=4), "--frames", 2, "--overlay").box(RED)
        self.assertNear((left, right), (8, 87), 2)

    def test_a_texture_is_upright(self):
        picture = self.still(flag(color=(1, 1, 1, 1), image=png_of((0, 255, 0, 255), (0, 0, 255, 255))))
        self.assertLess(picture.box(GREEN)[3], picture.box(BLUE)[1])

    def test_a_broken_texture_is_left_out_with_a_warning(self):
        self.assertTrue(self.still(flag(image=png_of((0, 0, 0, 0))[:40])).where(RED))
        self.assertIn("cloth", self.done.stderr)

    def test_a_mirrored_mesh_keeps_its_front(self):
        model = flag()
        model["nodes"][1]["scale"] = [-1, 1, 1]
        self.assertTrue(self.still(model).where(RED))
        self.assertFalse(self.still(model, "--yaw", 180).where(RED))

    def test_without_meshes_the_skeleton_shows(self):
        picture = self.still(ARMS, "--size", "384x200", name="take.bvh")
        self.assertLess(picture.box(RED)[0], 64)
        self.assertGreater(picture.box(BLUE)[2], 320)

    def test_hiding_and_paths(self):
        self.assertFalse(self.still(flag(), "--hide", "Flag").where(RED))
        self.assertTrue(self.still(flag(), "--path", "--size", 300, "--pitch", 30).where(BLUE))

    def test_an_empty_model_draws(self):
        self.still({"asset": {"version": "2.0"}, "nodes": [{}]}, "--path")

    def test_a_gif_lasts_as_long_as_the_clip(self):
        model = self.write("model.gltf", flag())
        self.sinew("render", model, "-o", "out.gif", "--size", 48, "--fps", 30)
        delays = gif_delays(self.folder / "out.gif")
        self.assertEqual((len(delays), sum(delays), set(delays)), (21, 70, {3, 4}))
        self.sinew("render", model, "-o", "out.gif", "--size", 48, "--from", 0.1, "--to", 0.3)
        self.assertEqual(gif_delays(self.folder / "out.gif"), [4] * 5)

    def test_refusals_leave_no_file(self):
        model = self.write("model.gltf", flag())
        for args, word, status in [(("--size", "0x4"), "--size", 2), (("--pitch", "nan"), "--pitch", 2),
                                   (("--camera", "orbit"), "fixed or follow", 2), (("--frames", 101), "100", 2),
                                   (("--hide", "Flga"), "'Flag'", 1), (("--trail", "Pole"), "'Pole0'", 1),
                                   (("--clip", "Slid"), "'Slide'", 1), (("-o", "out.jpg"), ".png", 2),
                                   (("-o", "out.gif", "--frames", 7000), "6000", 1),
                                   (("-o", "none/out.png", "--size", 8), "none/out.png", 1)]:
            self.refused("render", model, "-o", "out.png", *args, naming=[word], status=status)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["model.gltf"])


class ShaderTest(CliTest):
    def test_it_follows_the_convention(self):
        text = self.sinew("shader", self.write("model.gltf", flag(joints=7)), "--mesh", "Flag").stdout
        self.assertTrue(text.startswith("#version 300 es\n"))
        for part in ("mat4 u_jointMat[7];", "vec4 a_Joints0;", "vec4 a_Weights0;", "vec2 a_TextureCoordinate;",
                     "vec3 a_Position_Morph_0;", "u_PMatrix", "u_VMatrix"):
            self.assertIn(part, text)
        self.assertNotIn("a_Joints1", text)

    def test_many_joints_go_to_a_texture(self):
        model = self.write("model.gltf", flag(joints=100))
        self.assertIn("--max-uniforms 256", self.sinew("shader", model).stderr)
        self.assertIn("u_jointTexture", self.sinew("shader", model, "--max-uniforms", 256).stdout)
        self.assertIn("gl_InstanceID", self.sinew("shader", model, "--instanced").stdout)

    def test_refusals(self):
        model = self.write("model.gltf", flag())
        self.refused("shader", model, "--mesh", "flag", naming=["model.gltf", "'Flag'"])
        self.refused("shader", model, "--primitive", 1, naming=["primitive 1"])
        self.refused("shader", model, "--morphs", "attributes", "--max-attributes", 4, naming=["5 attributes"])
        self.refused("shader", model, "--palette", "2x2", naming=["3x4"], status=2)
        self.refused("shader", self.write("take.bvh", ARMS), naming=["no meshes"])


class WithoutDrawingTest(CliTest):
    def test_a_missing_command_says_so_whatever_its_options(self):
        missing = [command for command in ("render", "view") if is_left_out(command)]
        if not missing:
            self.skipTest("this build draws")
        for command in missing:
            self.refused(command, "x", "--yaw", "3", naming=[f"this build has no `{command}`"])


unittest.main()
