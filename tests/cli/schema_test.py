"""Holds the recipe schema to the reader, at each kind of place in the recipes under tests/data."""
import copy
import json
import os
import re
import shutil
import subprocess
import unittest

import jsonschema

from harness import DATA, SINEW, CliTest

SCHEMA = json.loads((DATA.parent.parent / "schema" / "recipe.schema.json").read_text())
GONE = object()


def is_valid(value, schema):
    return jsonschema.Draft7Validator({"definitions": SCHEMA["definitions"], "allOf": [schema]}).is_valid(value)


def places(value, schema, path=()):
    """Each part of a recipe, with each part of the schema that describes it."""
    if not isinstance(schema, dict):
        return
    if "$ref" in schema:
        yield from places(value, SCHEMA["definitions"][schema["$ref"].rpartition("/")[2]], path)
        return
    yield path, value, schema
    branches = [branch for key in ("allOf", "anyOf", "oneOf") for branch in schema.get(key, [])]
    if "if" in schema:
        branches.append(schema.get("then" if is_valid(value, schema["if"]) else "else", True))
    for branch in branches:
        if is_valid(value, branch):
            yield from places(value, branch, path)
    if isinstance(value, dict):
        for key, member in value.items():
            inner = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
            yield from places(member, inner, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from places(item, schema.get("items"), (*path, index))


def closed_objects(schema):
    if isinstance(schema, dict) and schema.get("additionalProperties") is False:
        yield schema
    if isinstance(schema, (dict, list)):
        for inner in schema.values() if isinstance(schema, dict) else schema:
            yield from closed_objects(inner)


def changed(recipe, path, value):
    recipe = owner = copy.deepcopy(recipe)
    for step in path[:-1]:
        owner = owner[step]
    if value is GONE:
        del owner[path[-1]]
    else:
        owner[path[-1]] = value
    return recipe


class SchemaTest(CliTest):
    def complaint(self, file, recipe):
        """What the reader says of `recipe` in the place of `file`, or None."""
        trial = self.write(file.with_name("trial.json"), recipe)
        done = subprocess.run([SINEW, "info", trial], capture_output=True, text=True, timeout=120)
        self.assertIn(done.returncode, (0, 1), done.stderr)
        return done.stderr if done.returncode else None

    def known(self, file, recipe, path):
        message = self.complaint(file, changed(recipe, path, "?")) or "accepted"
        listed = re.search(r"\(known: (.*)\)", message)
        self.assertTrue(listed, message)
        return listed[1].split(", ")

    def check_object(self, file, recipe, path, value, schema):
        self.assertCountEqual(self.known(file, recipe, (*path, "?")), schema["properties"])
        for key in value:
            without = changed(recipe, (*path, key), GONE)
            message = self.complaint(file, without)
            if key in schema.get("required", []):
                self.assertIsNotNone(message, f"only the schema requires {key}")
            elif f"'{key}' is missing" in (message or ""):
                self.assertFalse(is_valid(without, SCHEMA), f"only the reader requires {key}")

    def check_number(self, file, recipe, path, schema):
        outside = {"minimum": -1, "exclusiveMinimum": 0, "maximum": 1, "exclusiveMaximum": 0}
        for bound in outside.keys() & schema.keys():
            self.assertIsNotNone(self.complaint(file, changed(recipe, path, schema[bound] + outside[bound])), bound)

    def check_place(self, file, recipe, path, value, schema):
        if isinstance(value, dict) and schema.get("additionalProperties") is False:
            self.check_object(file, recipe, path, value, schema)
        elif isinstance(value, str) and len(schema.get("enum", [])) > 1:
            words = [word for word in schema["enum"] if isinstance(word, str)]
            self.assertCountEqual(self.known(file, recipe, path), words)
        elif isinstance(value, (int, float)):
            self.check_number(file, recipe, path, schema)

    def test_the_schema_is_sound(self):
        jsonschema.Draft7Validator.check_schema(SCHEMA)

    def test_the_schema_and_the_reader_agree(self):
        shutil.copytree(DATA, self.folder / "data", copy_function=shutil.copyfile)
        for folder, _, _ in os.walk(self.folder):
            os.chmod(folder, 0o700)
        seen = set()
        for file in sorted(self.folder.rglob("recipe*.json")):
            recipe = json.loads(file.read_text())
            if self.complaint(file, recipe):
                continue
            jsonschema.Draft7Validator(SCHEMA).validate(recipe)
            for path, value, schema in places(recipe, SCHEMA):
                if (id(schema), type(value)) not in seen:
                    seen.add((id(schema), type(value)))
                    with self.subTest(file=str(file.relative_to(self.folder)), path=path):
                        self.check_place(file, recipe, path, value, schema)
        unused = [list(schema["properties"]) for schema in closed_objects(SCHEMA) if (id(schema), dict) not in seen]
        self.assertEqual(unused, [], "no recipe under tests/data has an object with these keys")


if __name__ == "__main__":
    unittest.main()
