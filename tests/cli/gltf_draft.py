"""Writes small glTF files, and takes a .glb apart."""
import base64
import json
import struct
import zlib

COMPONENTS = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
HALF = 0.5 ** 0.5


def png():
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0))
            + chunk(b"IDAT", zlib.compress(b"\0\xff\x80\0")) + chunk(b"IEND", b""))


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


class Draft:
    def __init__(self):
        self.json = {"asset": {"version": "2.0"}}
        self.buffer = b""

    def add(self, kind, **item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data, **more):
        index = self.add("bufferViews", buffer=0, byteOffset=len(self.buffer), byteLength=len(data), **more)
        self.buffer += data + bytes(-len(data) % 4)
        return index

    def accessor(self, rows, code="f", **more):
        rows = [row if isinstance(row, (tuple, list)) else (row,) for row in rows]
        view = self.view(b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows))
        return self.add("accessors", bufferView=view, componentType=COMPONENTS[code], count=len(rows),
                        type=TYPES[len(rows[0])], min=[*map(min, zip(*rows))], max=[*map(max, zip(*rows))], **more)

    def sparse(self, count, changes, **more):
        sparse = {"count": len(changes), "indices": {"bufferView": self.view(bytes(changes)), "componentType": 5121},
                  "values": {"bufferView": self.view(b"".join(struct.pack("<3f", *v) for v in changes.values()))}}
        return self.add("accessors", componentType=5126, count=count, type="VEC3", sparse=sparse, **more)

    def mesh(self, name="body", attributes=None, node=None, **primitive):
        attributes = {"POSITION": self.accessor(TRIANGLE), **(attributes or {})}
        mesh = self.add("meshes", primitives=[{"attributes": attributes, **primitive}])
        return self.add("nodes", name=name, mesh=mesh, **(node or {}))

    def textured(self, uri, **use):
        texture = self.add("textures", source=self.add("images", uri=uri))
        return self.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": texture, **use}})

    def animate(self, node, path, times, values, interpolation="LINEAR", **encoding):
        animation = self.json.setdefault("animations", [{"name": "move", "samplers": [], "channels": []}])[-1]
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": {"node": node, "path": path}})
        animation["samplers"].append({"input": self.accessor(times), "output": self.accessor(values, **encoding),
                                      "interpolation": interpolation})

    def gltf(self, uri=None):
        buffers = {"buffers": [{"byteLength": len(self.buffer), "uri": uri or data_uri(self.buffer)}]}
        return {**self.json, **(buffers if self.buffer else {})}

    def glb(self):
        text = json.dumps({**self.json, "buffers": [{"byteLength": len(self.buffer)}]}).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.buffer), b"BIN") + self.buffer
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def arm():
    """A textured strip from x = 0 to 2. In one second its elbow, at x = 1, bends it up, and a morph moves its root."""
    draft = Draft()
    draft.add("nodes", name="shoulder", children=[1])
    draft.add("nodes", name="elbow", translation=[1, 0, 0])
    points = [(x, 0, z) for x in (0, 1, 2) for z in (0, 1)]
    binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1] for x in (0, -1)]
    skin = draft.add("skins", joints=[0, 1], inverseBindMatrices=draft.accessor(binds))
    body = draft.mesh(
        attributes={"POSITION": draft.accessor(points), "NORMAL": draft.accessor([(0, 1, 0)] * 6),
                    "TEXCOORD_0": draft.accessor([(2 + x, 5 + z) for x, _, z in points]),
                    "JOINTS_0": draft.accessor([(x // 2, 0, 0, 0) for x, _, _ in points], "B"),
                    "WEIGHTS_0": draft.accessor([(1, 0, 0, 0)] * 6)},
        indices=draft.accessor([0, 1, 2, 2, 1, 3, 2, 3, 4, 4, 3, 5], "H"), material=draft.textured(data_uri(png())),
        targets=[{"POSITION": draft.sparse(6, {0: (-1, 0, 0)}, min=[-1, 0, 0], max=[0, 0, 0])}], node={"skin": skin})
    draft.animate(1, "rotation", [0, 1], [(0, 0, 0, 1), (0, 0, HALF, HALF)])
    draft.animate(body, "weights", [0, 1], [0, 1])
    draft.json["scene"] = draft.add("scenes", nodes=[0, body])
    return draft


class Glb:
    def __init__(self, data):
        size = struct.unpack_from("<I", data, 12)[0]
        self.json = json.loads(data[20:20 + size])
        self.buffer = data[28 + size:]

    def rows(self, index):
        accessor = self.json["accessors"][index]
        code = next(code for code, number in COMPONENTS.items() if number == accessor["componentType"])
        width = next(width for width, name in TYPES.items() if name == accessor["type"])
        view = self.json["bufferViews"][accessor["bufferView"]]
        row = struct.Struct(f"<{width}{code}")
        data = self.buffer[view["byteOffset"]:][:view["byteLength"]][accessor.get("byteOffset", 0):]
        return [row.unpack_from(data, i * row.size) for i in range(accessor["count"])]

    def primitive(self, mesh=0):
        return self.json["meshes"][mesh]["primitives"][0]

    def attribute(self, name, mesh=0):
        return self.rows(self.primitive(mesh)["attributes"][name])
