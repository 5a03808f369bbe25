"""Installs a build, moves it, and uses it from outside the checkout in each way that docs/installing.md gives.

Usage: package_test.py BUILD_FOLDER [unittest's arguments]
"""
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1)).resolve()
FIGURE = BUILD / "demo" / "figure.glb"


class PackageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name) / "consumer"
        cls.prefix = Path(scratch.name) / "moved"
        shutil.copytree(ROOT / "tests/package/consumer", cls.folder)
        shutil.copy(ROOT / "examples/play.c", cls.folder)
        cls.call("cmake", "--install", BUILD, "--prefix", cls.prefix.with_name("installed"))
        cls.prefix.with_name("installed").rename(cls.prefix)
        cls.lib = next(cls.prefix.rglob("libsinew.a")).parent
        cls.sinew = cls.prefix / "bin/sinew"
        cls.call(cls.sinew, "build", FIGURE, "-o", "figure.sinew")
        cls.path = cls.call(BUILD / "examples/play", "figure.sinew", "run").split()
        commands = re.findall(r"^  (\w+) ", cls.call(cls.sinew, "--help"), re.M)
        cls.options = {name: re.findall(r"^  (-\S+)", cls.call(cls.sinew, name, "--help"), re.M) for name in commands}
        assert "--precision" in cls.options["build"]

    @classmethod
    def call(cls, *words, quiet=False, **environment):
        done = subprocess.run(list(map(str, words)), cwd=cls.folder, capture_output=True, text=True,
                              env={**os.environ, **environment})
        if done.returncode or (quiet and done.stderr):
            raise AssertionError(f"{words}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def check_plays(self, program, shared=False):
        self.assertEqual("libsinew" in self.call("readelf", "-d", program), shared)
        path = self.call(program, "figure.sinew", "run").split()
        self.assertEqual(len(path), 180)
        for got, wanted in zip(path, self.path):
            self.assertAlmostEqual(float(got), float(wanted), delta=2e-4)

    def check_packs(self, program, shared=False):
        self.assertEqual("libsinew-tools" in self.call("readelf", "-d", program), shared)
        self.call(program, FIGURE, "again.sinew")
        self.assertEqual((self.folder / "again.sinew").read_bytes(), (self.folder / "figure.sinew").read_bytes())
        (self.folder / "again.sinew").unlink()

    def pkg_config(self, *words):
        return shlex.split(self.call("pkg-config", "--cflags", "--libs", *words, PKG_CONFIG_PATH=self.lib / "pkgconfig"))

    def test_find_package(self):
        self.call("cmake", "-B", "found", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.call("cmake", "--build", "found")
        self.check_plays("found/play")
        self.check_plays("found/play-shared", shared=True)
        self.check_packs("found/pack")
        self.check_packs("found/pack-shared", shared=True)

    def test_pkg_config(self):
        self.call("cc", "play.c", "-o", "play", *self.pkg_config("sinew"), f"-Wl,-rpath,{self.lib}")
        self.check_plays("./play", shared=True)
        self.call("cc", "play.c", "-o", "play", "-static", *self.pkg_config("--static", "sinew"))
        self.check_plays("./play")
        self.call("cc", "pack.c", "-o", "pack", *self.pkg_config("sinew-tools"), f"-Wl,-rpath,{self.lib}")
        self.check_packs("./pack", shared=True)
        archives = [re.sub(r"^-l(sinew.*)", r"-l:lib\1.a", flag) for flag in self.pkg_config("--static", "sinew-tools")]
        self.call("cc", "pack.c", "-o", "pack", *archives)
        self.check_packs("./pack")

    def test_fetch_content_needs_only_a_c_compiler(self):
        source = self.folder / "upstream"
        shutil.copytree(ROOT, source, ignore=lambda folder, names: [
            name for name in names if Path(folder) == ROOT and name.startswith((".", "build"))])
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        self.call(*git, "init", "-b", "main")
        self.call(*git, "add", ".")
        self.call(*git, "commit", "-m", "Snapshot")
        self.call("cmake", "-B", "fetched", f"-DSINEW_URL={source.as_uri()}")
        self.call("cmake", "--build", "fetched", "--parallel", os.cpu_count())
        self.check_plays("fetched/play")
        cache = (self.folder / "fetched/CMakeCache.txt").read_text()
        self.assertIsNone(re.search(r"^(CMAKE_CXX_COMPILER|PKG_CONFIG_EXECUTABLE|_?Python3_\w+):", cache, re.M))
        self.assertEqual([file.name for file in (self.folder / "fetched").rglob("lib*.*")], ["libsinew.a"])

    def test_two_files_need_no_flags(self):
        shutil.copytree(self.prefix / "share/sinew", self.folder / "copied")
        (self.folder / "copied/play.c").write_text(
            (self.folder / "play.c").read_text().replace("<sinew/sinew.h>", '"sinew.h"'))
        self.call("cc", "copied/play.c", "copied/sinew.c", "-lm", "-o", "copied/play", quiet=True)
        self.check_plays("copied/play")

    def test_libraries_export_only_sn_symbols(self):
        for archive in self.lib.glob("*.a"):
            # The weak symbols of an archive are C++ templates, which merge with a program's own copies.
            strong = re.findall(r"^\w+ [BCDRT] (.+)", self.call("nm", "-g", "--defined-only", archive), re.M)
            exported = self.call("nm", "-D", "--defined-only", "-j", archive.with_suffix(".so")).split()
            self.assertEqual([name for name in strong + exported if not name.startswith("sn_")], [])
            self.assertEqual(set(exported), set(strong))
        self.assertLessEqual(set(re.findall(r"NEEDED.*\[(\w+)", self.call("readelf", "-d", self.lib / "libsinew.so"))),
                             {"libc", "libm"})

    def test_nothing_points_into_the_checkout(self):
        for file in [*self.lib.rglob("*.cmake"), *self.lib.rglob("*.pc")]:
            self.assertNotIn(str(ROOT), file.read_text())
        for file in [self.sinew, *self.lib.glob("*.so")]:
            self.assertNotIn(str(ROOT), self.call("readelf", "-d", file))

    def test_manual_has_every_option(self):
        page = self.call("man", "--warnings", "-l", self.prefix / "share/man/man1/sinew.1", quiet=True, LC_ALL="C")
        for command, options in self.options.items():
            section = re.split(r"\n {0,3}\S", page.split(f"\n   sinew {command}\n")[1])[0]
            self.assertLessEqual(set(options), set(section.split()))

    def complete_in_bash(self, *words):
        script = 'source "$0"; COMP_WORDS=(sinew "$@"); COMP_CWORD=$#; _sinew; echo "${COMPREPLY[@]}"'
        return self.call("bash", "-c", script, self.prefix / "share/bash-completion/completions/sinew.bash", *words).split()

    def complete_in_fish(self, *words):
        script = self.prefix / "share/fish/vendor_completions.d/sinew.fish"
        lines = self.call("fish", "--no-config", "-c", f"source {script}; complete -C 'sinew {' '.join(words)}'",
                          quiet=True, HOME=self.folder, PATH=f"{self.sinew.parent}:{os.environ['PATH']}")
        return [line.split("\t")[0] for line in lines.splitlines()]

    def test_shells_complete_every_option(self):
        for complete in self.complete_in_bash, self.complete_in_fish:
            self.assertEqual(complete("bu"), ["build"])
            self.assertEqual(complete("build", "--threads", ""), [])
            for command, options in self.options.items():
                self.assertEqual(set(complete(command, "-")) - {"--help"}, set(options))
        script = self.prefix / "share/zsh/site-functions/_sinew"
        for command, options in self.options.items():
            given = self.call("zsh", "-fc", f'_arguments() {{ print -l -- "$@" }}; words=(sinew {command} -); CURRENT=3; '
                              f"source {script}", quiet=True)
            self.assertEqual(re.findall(r"^\*(-[\w-]+)\[", given, re.M), options)

    def test_deb_and_tarball_hold_a_working_program(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "packed")
        deb = next(self.folder.glob("packed/*.deb"))
        self.assertIn("libjansson", self.call("dpkg-deb", "--field", deb, "Depends"))
        self.call("dpkg-deb", "--extract", deb, "deb")
        self.assertTrue((self.folder / "deb/usr/share/zsh/vendor-completions/_sinew").exists())
        self.call("tar", "-xf", next(self.folder.glob("packed/*.tar.gz")), "--one-top-level=tar", "--strip-components=1")
        for prefix in "deb/usr", "tar":
            self.assertIn("run", self.call(f"{prefix}/bin/sinew", "info", "figure.sinew"))
            self.assertTrue((self.folder / prefix / "share/sinew/recipe.schema.json").exists())


unittest.main()
