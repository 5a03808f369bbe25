"""Drives the viewer and the examples with real key presses and clicks, on an X server of their own."""
import os
import re
import shutil
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from harness import SINEW, CliTest, example
from pictures import Picture, flag, needs

RED, GREEN, BLUE = range(3)
WIDTH, HEIGHT, STEP = 800, 480, 4
NO_DISPLAY = {name: value for name, value in os.environ.items()
              if name not in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")}


@needs("view")
@unittest.skipUnless(shutil.which("Xvfb") and shutil.which("xdotool"), "needs Xvfb and xdotool")
class ViewTest(CliTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.screen = Path(scratch.name) / "Xvfb_screen0"
        server = subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-noreset",
                                   "-nolisten", "tcp", "-fbdir", scratch.name],
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        cls.addClassCleanup(server.communicate)
        cls.addClassCleanup(server.terminate)
        cls.env = {**NO_DISPLAY, "DISPLAY": f":{int(server.stdout.readline())}", "SDL_VIDEODRIVER": "x11"}
        # SDL starts libdbus, which loses a block of its own.
        suppressions = Path(scratch.name) / "leaks"
        suppressions.write_text("leak:libdbus-1.so\n")
        cls.env.update(LSAN_OPTIONS=f"suppressions={suppressions}:print_suppressions=0",
                       DBUS_SESSION_BUS_ADDRESS="disabled:")

    def x(self, *args):
        return subprocess.run(["xdotool", *map(str, args)], env=self.env, capture_output=True, text=True).stdout.strip()

    def until(self, condition, what):
        deadline = time.monotonic() + 60
        while not (result := condition()):
            self.assertIsNone(self.program.poll(), what)
            if time.monotonic() > deadline:
                self.fail(f"{what}; the title is {self.x('getwindowname', self.window)}")
            time.sleep(0.03)
        return result

    def launch(self, title, *command):
        self.program = subprocess.Popen(list(map(str, command)), env=self.env, cwd=self.folder)
        self.addCleanup(self.program.wait)
        self.addCleanup(self.program.kill)
        self.window = ""
        self.window = self.until(lambda: self.x("search", "--onlyvisible", "--name", title), "no window")
        self.x("windowfocus", "--sync", self.window, "mousemove", WIDTH // 2, 20)

    def view(self, file, *args):
        self.launch(f"{file}: ", SINEW, "view", file, "--size", f"{WIDTH}x{HEIGHT}", "--yaw", 0, "--pitch", 10, *args)

    def quit(self):
        self.x("key", "Escape")
        self.assertEqual(self.program.wait(60), 0)

    def titled(self, pattern):
        self.until(lambda: re.search(pattern, self.x("getwindowname", self.window)), f"no {pattern}")

    def click(self, x, y):
        self.x("mousemove", x, y, "click", 1)

    def screenshot(self, top=0, bottom=HEIGHT - 80, rows=STEP):
        """A sample of the pixels of the part between the side panels."""
        data = self.screen.read_bytes()
        start = struct.unpack_from(">I", data)[0] + 12 * struct.unpack_from(">I", data, 76)[0]
        xs, ys = range(200, WIDTH - 200, STEP), range(top, bottom, rows)
        places = (start + 4 * (y * WIDTH + x) for y in ys for x in xs)
        return Picture(len(xs), len(ys), [(data[at + 2], data[at + 1], data[at]) for at in places])

    def sees(self, channel, least=1, most=1e9, **where):
        def count():
            found = len(self.screenshot(**where).where(channel))
            return least <= found <= most and [found]
        return self.until(count, f"not {least} to {most} pixels of channel {channel}")[0]

    def test_playback(self):
        self.write("flag.gltf", flag())
        self.view("flag.gltf", "--time", 0.1)
        self.titled("Slide, paused at 0.10 s")
        self.x("key", "shift+Right", "Left")
        self.titled("paused at 0.40 s")
        self.x("key", "Down", "End")
        self.titled("Rest, paused at 2.00 s")
        self.click(463, HEIGHT - 54)
        self.titled("paused at 1.00 s")
        self.x("key", "space")
        self.titled("Rest$")
        self.click(100, 79)
        self.titled("Slide$")
        self.x("key", "l")
        self.titled("Slide, paused at 0.70 s")
        self.quit()

    def test_camera_meshes_and_morphs(self):
        self.write("flag.gltf", flag())
        self.view("flag.gltf", "--clip", "Rest", "--time", 0)
        whole = self.sees(RED, 3000)
        self.click(WIDTH - 11, 102)
        self.sees(RED, 0.4 * whole, 0.6 * whole)
        self.click(WIDTH - 100, 129)
        self.sees(RED, whole, whole)
        self.click(WIDTH - 100, 45)
        self.sees(RED, 0, 0)
        self.x("key", "m", "mousemove", 400, 200, "click", "--repeat", 5, "--delay", 1, 5)
        self.sees(RED, 0.2 * whole, 0.3 * whole)
        self.x("key", "f")
        self.sees(RED, whole, whole)
        self.x("mousedown", 1, "mousemove", 550, 200, "mouseup", 1)
        self.sees(RED, 0.4 * whole, 0.6 * whole)
        self.quit()

    def test_reloading_keeps_the_place_and_survives_a_bad_file(self):
        self.write("flag.gltf", flag())
        self.write("recipe.json", {"model": "flag.gltf"})
        self.view("recipe.json", "--clip", "Rest", "--time", 1.5)
        self.sees(RED, 3000)
        self.write("flag.gltf", "{")
        self.titled("out of date")
        self.sees(RED, 3000)
        self.write("flag.gltf", flag(color=(0, 1, 0, 1)))
        self.sees(GREEN, 3000)
        self.titled("Rest, paused at 1.50 s$")
        self.quit()

    def test_a_timeline_shows_its_strips_and_path(self):
        self.write("flag.gltf", flag(color=(0, 1, 0, 1), travel=0.4))
        strips = [{"clip": "Slide", "start": 0}, {"clip": "Slide", "start": 0.7, "pin": "Pole0"}]
        self.write("recipe.json", {"model": "flag.gltf", "timelines": {"twice": {"tracks": [{"strips": strips}]}}})
        self.view("recipe.json", "--timeline", "twice", "--progress", 1)
        for channel in (BLUE, RED):
            self.sees(channel, 100, top=HEIGHT - 104, bottom=HEIGHT - 70)
        self.sees(BLUE, bottom=HEIGHT - 120, rows=1)
        self.x("key", "p")
        self.sees(BLUE, 0, 0, bottom=HEIGHT - 120, rows=1)
        self.quit()

    def test_a_graph_is_steered_by_its_controls(self):
        self.write("flag.gltf", flag())
        machine = {"type": "machine", "start": "still", "states": {"still": "Rest", "moving": "Slide"},
                   "transitions": [{"from": "still", "to": "moving", "when": "speed > 0.5 and awake"}]}
        graph = {"parameters": {"speed": 0, "awake": False}, "root": machine}
        self.write("recipe.json", {"model": "flag.gltf", "graphs": {"hero": graph}})
        self.view("recipe.json", "--graph", "hero")
        self.titled("hero in still")
        self.click(WIDTH - 12, 45)
        self.click(WIDTH - 100, 72)
        self.titled("hero in moving")
        self.x("key", "Home")
        self.titled("hero in still, paused at 0.00 s")
        self.quit()

    def test_the_example_with_its_own_shader(self):
        self.launch("own_shader", example("own_shader"), self.write("flag.gltf", flag()), "Rest")
        self.sees(BLUE, 3000)
        self.quit()

    def test_the_example_that_is_steered(self):
        model = flag(size=0.2)
        model["nodes"][0]["translation"] = [0, 0.3, 0]
        self.launch("steer: ", example("steer"), self.write("flag.gltf", model), "Rest", "Rest", "Rest")
        self.titled("idle")
        self.x("keydown", "Up")
        self.addCleanup(self.x, "keyup", "Up")
        self.titled(r"move, pace 1.0, at 0.0 0\.[1-9]")
        self.x("keyup", "Up")
        self.titled("idle, pace 0.0")
        self.quit()

    def test_a_wrong_file_is_refused_before_any_window(self):
        self.assertIn("none.glb", self.sinew("view", "none.glb", status=1, env=self.env).stderr)


unittest.main()
