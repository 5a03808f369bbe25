import json
import subprocess
import unittest

from harness import DATA, CliTest, example, position

RECIPE = DATA / "timelines/recipe.json"


class TimelineTest(CliTest):
    def with_strips(self, *strips):
        recipe = json.loads(RECIPE.read_text())
        return self.write("strips.json", {**recipe, "timelines": {"t": {"tracks": [{"strips": strips}]}}})

    def feet(self, file, option, name, times):
        return [position(sample, "foot") for sample in self.samples(file, option, name, "--time", ",".join(map(str, times)))]

    def test_plays_from_a_recipe_a_pack_and_a_recipe_on_the_pack(self):
        self.sinew("build", RECIPE, "-o", "a.sinew")
        for file in RECIPE, "a.sinew", self.write("b.json", {"model": "a.sinew"}):
            wanted = [(0, 0, 1.5), (0, 0, 2), (0.5, 0, 2), (1, 0, 2)]
            for got, place in zip(self.feet(file, "--timeline", "corner", [1.5, 3.25, 4, 9]), wanted):
                self.assertNear(got, place, 5e-4)
            self.assertNear(self.feet(file, "--timeline", "layered", [0.5])[0], (0, 0.375, 1), 5e-4)

    def test_info_reports_joins(self):
        file = self.with_strips({"clip": "step"}, {"clip": "step"}, {"clip": "step", "pin": "auto"})
        track = self.info(file)["timelines"][0]["tracks"][0]
        self.assertEqual([(strip["start"], strip["pin"]) for strip in track["strips"]], [(0, None), (1, None), (2, "foot")])
        self.assertEqual([(round(join["jump_mm"]), round(join["slide_mm"])) for join in track["joins"]], [(1000, 1000), (0, 0)])
        self.assertRegex(self.sinew("info", file).stdout, r"jump +1000\.0 mm, slide +1000\.0 mm at foot")

    def test_a_far_join_is_told_a_better_time(self):
        strips = [{"clip": "kick"}, {"clip": "kick", "from": 0.25, "pin": "foot"}]
        self.assertRegex(self.sinew("info", self.with_strips(*strips)).stderr, r"too far.*starting it at 0\.2[45]\d s")
        self.assertEqual(self.sinew("info", self.with_strips(strips[0] | {"to": 0.25}, strips[1])).stderr, "")

    def test_a_strip_inside_another_gets_a_warning(self):
        file = self.with_strips({"clip": "turn", "repeat": 3}, {"clip": "turn", "start": 1})
        self.assertIn("last 1.000 s of 'turn' never play", self.sinew("info", file).stderr)

    def test_export_keeps_cuts_fades_and_pins(self):
        file = self.with_strips({"clip": "step", "speed": 3, "repeat": 2}, {"clip": "kick", "overlap": 0.2, "pin": "foot"},
                                {"clip": "turn"}, {"clip": "step", "overlap": 0.4, "pin": {"node": "foot", "match": "heading"}})
        self.sinew("export", file, "-o", "baked.glb")
        times = [0.3333, 0.3334] + [i * 0.0137 for i in range(230)]
        for got, wanted in zip(self.feet("baked.glb", "--clip", "t", times), self.feet(file, "--timeline", "t", times)):
            self.assertNear(got, wanted, 1e-4)

    def test_mistakes_name_their_place(self):
        for strip, words in [({"clip": "stp"}, ["strips[0].clip", "'step'"]),
                             ({"clip": "step", "pin": "fot"}, ["strips[0].pin", "'foot'"]),
                             ({"clip": "step", "start": "later"}, ["strips[0].start", '"after"']),
                             ({"clip": "step", "start": 1, "overlap": 1}, ["strips[0].overlap"]),
                             ({"clip": "step", "speed": -1}, ["reverse"]),
                             ({"clip": "step", "to": 3}, ["strips.json", "strips[0]", "ends at 1 s"]),
                             ({"clip": "t"}, ["written before"])]:
            self.refused("info", self.with_strips(strip), naming=words)
        self.refused("pose", RECIPE, "--timeline", "coner", "--time", 0, naming=["'corner'"])
        self.refused("pose", RECIPE, "--timeline", "corner", "--clip", "step", status=2)

    def test_the_example_chains_strips(self):
        self.sinew("build", RECIPE, "-o", "a.sinew")
        printed = subprocess.check_output([example("edit_timeline"), self.folder / "a.sinew", "step", "3"], text=True)
        self.assertNear([float(word) for word in printed.split()[-3:]], (0, 0, 2), 5e-4)


if __name__ == "__main__":
    unittest.main()
