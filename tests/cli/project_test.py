"""The docs agree with the code, and includes point the right way."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LAYERS = ["base", "rig", "clip", "deform", "play", "pack", "character", "bake", "formats"]


def code_in(*folders):
    return [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".cpp")]


def trimmed(text):
    return "\n".join(line.strip() for line in text.splitlines() if line.strip())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Docs(unittest.TestCase):
    def test_every_c_sample_comes_from_a_file_that_is_compiled(self):
        sources = [trimmed(path.read_text()) for path in code_in("examples", "tests")]
        samples = [(page, sample) for page in PAGES for sample in re.findall(r"```c\n(.*?)```", page.read_text(), re.S)]
        self.assertGreater(len(samples), 5)
        for page, sample in samples:
            with self.subTest(page=page.name, sample=sample[:60]):
                self.assertTrue(any(trimmed(sample) in source for source in sources))

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"(?m)^    .*", "", page.read_text())
            for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, target=target, anchor=anchor):
                    path = page.parent / target if target else page
                    self.assertTrue(path.exists())
                    self.assertTrue(not anchor or anchor in anchors(path))

    def test_the_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"(docs/{page.name})", PAGES[0].read_text())

    def test_every_name_of_the_api_exists(self):
        known = set(re.findall(r"\w+", " ".join(path.read_text() for path in code_in("include", "src"))))
        for page in PAGES:
            named = set(re.findall(r"\b(?:sn|SN)_\w*[a-zA-Z0-9]\b", page.read_text()))
            self.assertEqual(named - known, set(), page.name)


class Layers(unittest.TestCase):
    def test_a_folder_includes_only_those_above_it(self):
        allowed = {layer: LAYERS[:index + 1] for index, layer in enumerate(LAYERS)}
        allowed.update(gl=[*allowed["character"], "gl"], cli=["cli"])
        for path in code_in("src"):
            layer = path.relative_to(ROOT / "src").parts[0]
            for folder in set(re.findall(r'#include "(\w+)/', path.read_text())) & set(allowed):
                self.assertIn(folder, allowed[layer], path)


unittest.main()
