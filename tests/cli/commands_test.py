"""What every command shares, and the way from a source to a pack to a program."""
import math
import os
import resource
import shutil
import subprocess
import unittest

from harness import DATA, SINEW, CliTest, demo, example, position

FIGURE = demo("figure.glb")


class Usage(CliTest):
    def test_help_and_version(self):
        self.assertRegex(self.sinew("--version").stdout, r"^sinew \d+\.\d+\.\d+")
        listing = self.sinew("--help").stdout
        for command in ("info", "build", "pose", "export", "shader"):
            self.assertIn(f"  {command} ", listing)
            self.assertIn(f"Usage: sinew {command}", self.sinew(command, "--help").stdout)
            self.assertIn(f"Usage: sinew {command}", self.sinew("help", command).stdout)

    def test_wrong_usage_exits_2_and_says_what_is_wrong(self):
        for args, word in [([], "Usage"), (["biuld"], "did you mean 'build'"), (["info"], "FILE is missing"),
                           (["info", FIGURE, FIGURE], "one FILE"), (["info", FIGURE, "--jsno"], "--json"),
                           (["info", FIGURE, "--json=1"], "no value"), (["build", FIGURE], "-o"),
                           (["build", FIGURE, "-o", "a.sinew", "--precision", "0.1"], "with its unit"),
                           (["pose", FIGURE, "--time"], "needs"), (["pose", FIGURE, "--time", "1,,2"], "1,,2"),
                           (["pose", FIGURE, "--time", "nan"], "nan"), (["pose", FIGURE, "--scale", "-1"], "above 0"),
                           (["pose", FIGURE, "--time", "0", "--progress", "0"], "not both")]:
            with self.subTest(args=args):
                self.refused(*args, naming=[word], status=2)

    def test_a_misspelt_clip_gets_the_nearest_name(self):
        self.refused("pose", FIGURE, "--clip", "wlak", naming=["figure.glb", "did you mean 'walk'"])
        self.refused("pose", FIGURE, "--clip", "#9", naming=["#9"])


class Playing(CliTest):
    def test_the_figure_walks_with_its_foot_planted(self):
        samples = self.samples(FIGURE, "--clip", "walk_forward", "--time", "0.2,0.3,99")
        self.assertNear(position(samples[0], "LeftFoot"), position(samples[1], "LeftFoot"), 1e-4)
        self.assertAlmostEqual(position(samples[2], "Hips")[2], 1.2, 5)

    def test_progress_and_index_stand_for_time_and_name(self):
        self.assertEqual(self.samples(FIGURE, "--clip", "#2", "--progress", "0.5"),
                         self.samples(FIGURE, "--clip=idle", "--time", "1.5"))

    def test_a_pack_keeps_every_vertex_within_the_precision(self):
        self.sinew("build", FIGURE, "-o", "figure.sinew")
        args = ["--clip", "run", "--time", "0,0.1,0.5", "--vertices"]
        for source, packed in zip(self.samples(FIGURE, *args), self.samples("figure.sinew", *args)):
            self.assertEqual(len(packed["meshes"]), 6)
            for a, b in zip(source["meshes"], packed["meshes"]):
                self.assertLess(max(map(math.dist, a["positions"], b["positions"])), 1.01e-4)

    def test_scaling_says_that_it_leaves_graphs_alone(self):
        shutil.copy(FIGURE, self.folder / "model.glb")
        self.write("recipe.json", {"model": "model.glb", "graphs": {"g": {"root": "walk"}}})
        self.assertIn("not scaled", self.sinew("info", "recipe.json", "--scale", "2").stderr)
        self.assertNear(position(self.samples("recipe.json", "--scale", "2")[0], "Hips"), [0, 1.84, 0])

    def test_text_output_lists_what_is_there(self):
        self.assertRegex(self.sinew("info", FIGURE).stdout, r"(?s)  Hips\n    Spine\n.*Hiker.*walk")
        self.assertRegex(self.sinew("pose", FIGURE, "--vertices").stdout, r"(?s)Hips +0.0000 +0.9200.*mesh Hiker")

    def test_names_stay_text_in_json(self):
        name = 'a "b" \\ \n\u00e9 %s'
        self.write("odd.gltf", {"asset": {"version": "2.0"}, "nodes": [{"name": name}]})
        self.assertEqual(self.info("odd.gltf")["nodes"][0]["name"], name)
        self.assertEqual(self.samples("odd.gltf")[0]["nodes"][0]["name"], name)

    def test_the_ten_line_program_plays_a_pack(self):
        self.sinew("build", FIGURE, "-o", "figure.sinew")
        printed = subprocess.check_output([example("play"), "figure.sinew", "walk_forward"], cwd=self.folder, text=True)
        self.assertAlmostEqual(float(printed.split()[-1]), 1.125, 3)

    def test_the_stages_by_hand_give_the_characters_vertices(self):
        self.sinew("build", FIGURE, "-o", "figure.sinew")
        printed = subprocess.check_output([example("stages"), "figure.sinew", "idle", "idle"], cwd=self.folder, text=True)
        mesh = self.samples("figure.sinew", "--clip", "idle", "--progress", "0.25", "--vertices")[0]["meshes"][0]
        self.assertNear([float(word) for word in printed.split()], mesh["positions"][0])

    def test_the_crowd_stands_in_a_row(self):
        self.sinew("build", FIGURE, "-o", "figure.sinew")
        printed = subprocess.check_output([example("crowd"), "figure.sinew", "run"], cwd=self.folder, text=True)
        self.assertEqual(printed, "x = 999\n")


class Files(CliTest):
    def test_a_bad_input_is_named_and_leaves_no_output(self):
        self.sinew("build", FIGURE, "-o", "good.sinew")
        pack = (self.folder / "good.sinew").read_bytes()
        self.write("cut.glb", FIGURE.read_bytes()[:5000])
        self.write("cut.sinew", pack[:5000])
        self.write("text.sinew", "not a pack at all")
        self.write("flipped.sinew", pack[:99] + bytes([pack[99] ^ 1]) + pack[100:])
        self.write("newer.sinew", pack[:8] + b"\x63" + pack[9:])
        for name, cause in [("absent.glb", "No such file"), ("absent.sinew", "No such file"), ("cut.glb", "truncated"),
                            ("cut.sinew", "cut short"), ("text.sinew", "not a Sinew pack"),
                            ("flipped.sinew", "checksum"), ("newer.sinew", "newer Sinew")]:
            with self.subTest(name=name):
                self.refused("info", name, naming=[name, cause])
                self.refused("build", name, "-o", "out.sinew", naming=[name, cause])
                self.assertFalse((self.folder / "out.sinew").exists())

    def test_an_output_never_overwrites_an_input(self):
        shutil.copy(FIGURE, self.folder / "model.glb")
        self.write("recipe.json", {"model": "model.glb"})
        os.symlink("model.glb", self.folder / "link.glb")
        for args in (["export", "model.glb", "-o", "./model.glb"], ["export", "recipe.json", "-o", "link.glb"],
                     ["build", "recipe.json", "-o", "model.glb"]):
            self.refused(*args, naming=["overwrite"], status=2)
        self.assertEqual((self.folder / "model.glb").read_bytes(), FIGURE.read_bytes())

    def test_a_write_that_fails_part_way_leaves_the_old_output(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        for command, name in (("build", "old.sinew"), ("export", "old.glb")):
            old = self.write(name, "the old output")
            self.assertIn(name, self.sinew(command, FIGURE, "-o", name, status=1, preexec_fn=limit_file_size).stderr)
            self.assertEqual(old.read_text(), "the old output")
        self.assertEqual(sorted(os.listdir(self.folder)), ["old.glb", "old.sinew"])

    def test_vertices_are_printed_in_the_order_of_the_source(self):
        for file in ("beads.gltf", "everything.sinew"):
            beads = self.samples(DATA / "version1" / file, "--vertices")[0]["meshes"][-1]
            self.assertEqual(beads["positions"], [[i / 8, 0, 0] for i in range(16)])

    def test_a_full_standard_output_is_an_error(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([SINEW, "pose", FIGURE, "--json"], stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("standard output", done.stderr)


unittest.main()
