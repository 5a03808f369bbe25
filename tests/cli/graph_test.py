import json
import math
import subprocess
import unittest

from harness import DATA, CliTest, example, position

RECIPE = DATA / "graphs" / "recipe.json"
STORY = ["--graph", "hero", "--set", "0.5:speed=2", "--set", "1:greet", "--set", "2:grounded=false",
         "--set", "2.5:grounded=true"]


class GraphTest(CliTest):
    def with_graph(self, root, parameters=None):
        graph = {"parameters": parameters or {"speed": 0}, "root": root}
        return self.write("graph.json", {"model": str(RECIPE), "graphs": {"g": graph}})

    def test_a_recipe_and_its_pack_play_alike_at_any_step(self):
        self.sinew("build", RECIPE, "-o", "hero.sinew")
        self.sinew("build", self.write("again.json", {"model": "hero.sinew"}), "-o", "again.sinew")
        for file, step in (RECIPE, 1 / 60), (RECIPE, 7), ("hero.sinew", 0.013), ("again.sinew", 0.3):
            samples = self.samples(file, *STORY, "--step", step, "--time", "0.4,2,2.9,4,2")
            self.assertEqual([s["state"] for s in samples], ["idle", "air", "air", "move", "air"])
            self.assertEqual(samples[2]["states"], ["air", "air/land"])
            self.assertEqual(samples[1]["events"], ["left", "right"] * 2)
            for sample, z in zip(samples, [0, 2.24, 2.24, 3.68, 2.24]):
                self.assertNear(position(sample, "hips"), [0, 1, z], 5e-3)

    def test_the_trace_says_what_fired_and_why(self):
        text = self.sinew("pose", RECIPE, *STORY, "--time", "4", "--trace").stdout
        self.assertIn("0.500 s  idle -> move: speed > 0.1 and mood == 'calm' (speed = 2, mood = 'calm')", text)
        self.assertIn("3.000 s  air -> idle: at its end", text)
        trace = self.samples(RECIPE, "--graph", "hero", "--travel", "1:sulk", "--time", "2", "--trace")[0]["trace"]
        self.assertEqual(trace, [{"time": 1, "text": "idle -> move: travel to sulk"},
                                 {"time": 1.2, "text": "move -> sulk: travel to sulk"}])

    def test_strings(self):
        for mood, state in ("cross", "idle"), ("'calm'", "move"):
            self.assertEqual(self.samples(RECIPE, *STORY, "--set", f"0:mood={mood}", "--time", "1")[0]["state"], state)

    def test_a_failing_expression_warns_once(self):
        done = self.sinew("pose", RECIPE, "--graph", "mixer", "--time", "1", "--json")
        self.assertEqual(done.stderr.count("division by zero in 1 / x (x = 0)"), 1)
        self.assertNotIn("null", json.dumps([node["world"] for node in json.loads(done.stdout)["samples"][0]["nodes"]]))

    def test_controls(self):
        def at(graph, node, *args):
            return position(self.samples(RECIPE, "--graph", graph, "--time", "3", *args)[0], node)

        self.assertNear(at("reach", "ankle", "--set", "1:height=0.3"), [0, 0.3, 0.2], 1e-3)
        self.assertNear(at("reach", "ankle", "--set", "1:weight=0"), [0, 0.1, 0])
        self.assertNear(at("curl", "ankle"), [0.3, 0.4, 0], 1e-3)
        self.assertNear(at("climb", "ankle"), [0, 0.3, 0], 1e-3)
        self.assertNear(at("look", "hair"), [-0.2 / math.sqrt(5), 1.5, 3 + 0.4 / math.sqrt(5)], 1e-3)
        self.assertLess(at("swing", "hair")[1], 1.49)

    def test_info(self):
        hero = self.info(RECIPE)["graphs"][0]
        self.assertEqual(hero["parameters"][3], {"name": "greet", "type": "trigger", "value": False})
        self.assertIn("air/land", hero["states"])
        self.assertIn("air/land", self.sinew("info", RECIPE).stdout)
        dot = self.sinew("info", RECIPE, "--dot", "--graph", "hero").stdout
        self.assertIn(r"speed <= 0.1\ninertia 0.2 s", dot)
        self.assertEqual(dot.count("{"), dot.count("}"))
        odd = self.with_graph({"type": "machine", "states": {'a"]; \\N&': "idle"}})
        self.assertIn(r'label="a\"]; \\N&amp;\n', self.sinew("info", odd, "--dot").stdout)

    def test_wrong_options(self):
        self.refused("pose", RECIPE, "--graph", "heor", naming=["'hero'"])
        self.refused("pose", RECIPE, "--graph", "hero", "--set", "0:sped=1", naming=["'speed'"])
        self.refused("pose", RECIPE, "--graph", "hero", "--travel", "0:gone", naming=["no path", "'gone'"])
        for wrong in ["--set", "speed=1"], ["--set", "0:speed=fast"], ["--step", "0"], ["--time", "1e12"], ["--clip", "idle"]:
            self.refused("pose", RECIPE, "--graph", "hero", *wrong, status=2)
        self.refused("pose", RECIPE, "--set", "0:speed=1", status=2, naming=["--graph"])

    def test_wrong_recipes(self):
        machine = {"type": "machine", "states": {"idle": "idle", "walk": "walk"}}
        cases = [
            ({**machine, "transitions": [{"from": "idle", "to": "walk", "when": "speed > 1 and sped"}]},
             ["graphs.g", "root.transitions[0].when", "column 15", "'speed'"]),
            ({**machine, "transitions": [{"from": "idle", "to": "wlak"}]}, ["'wlak'", "'walk'"]),
            ({**machine, "end": "idel"}, ["'idle'"]),
            ({"type": "blend", "a": "idle", "b": "walk", "wieght": 1}, ["'weight'"]),
            ({"type": "blend2d", "value": "speed", "points": [{"at": [0, 0], "node": "idle"}]}, ["value", "2 values"]),
            ({"type": "chain", "node": "idle", "joints": ["head", "knee"], "target": [0, 0, 0]}, ["below 'head'"]),
        ]
        for root, naming in cases:
            self.refused("info", self.with_graph(root), naming=naming)
        self.refused("info", self.with_graph("idle", {"my speed": 0}), naming=["'my speed'"])

    def test_ping_pong_is_spelled_either_way_in_graphs_and_clips(self):
        duration = next(clip["duration"] for clip in self.info(RECIPE)["clips"] if clip["name"] == "walk")
        for word in ("ping-pong", "ping_pong"):
            early, late = self.samples(self.with_graph({"clip": "walk", "loop": word}), "--graph", "g",
                                       "--time", f"0.25,{2 * duration - 0.25}")
            for before, after in zip(early["nodes"], late["nodes"]):
                self.assertNear(after["world"], before["world"], 1e-4)
            recipe = self.write("clip.json", {"model": str(RECIPE), "clips": {"swing": {"clip": "walk", "loop": word}}})
            self.assertEqual(self.info(recipe)["clips"][-1]["loop"], "ping_pong")

    def test_the_example(self):
        self.sinew("build", RECIPE, "-o", "hero.sinew")
        lines = subprocess.check_output([example("graph"), "hero.sinew", "idle", "walk", "hips"], cwd=self.folder,
                                        text=True).splitlines()
        self.assertEqual(lines[0], "1.00 s: idle -> walk: body.speed > 0 (body.speed = 1)")
        self.assertNear([float(word) for word in lines[-1].split()[2:]], [0, 1.1], 2e-3)

    def test_the_cut_scene_example(self):
        self.sinew("build", DATA / "handover" / "recipe.json", "-o", "hero.sinew")
        command = [example("cut_scene"), "hero.sinew", "corner", "walker", "idle"]
        lines = subprocess.check_output(command, cwd=self.folder, text=True).splitlines()
        places = [[float(word) for word in line.split()[-2:]] for line in lines]
        self.assertNear(places[0], [0, 2], 2e-3)
        self.assertNear(places[1], [0.94, 1.704], 2e-3)  # a metre along an arc of 0.6 radians, from facing +X
        self.assertNear(places[2], places[1], 2e-3)


if __name__ == "__main__":
    unittest.main()
