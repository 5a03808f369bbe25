"""Tiny glTF files for tests of recipes."""
import base64
import struct

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
IDENTITY = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)


class Model:
    """Nodes are named in the order that they are added. Every mesh is TRIANGLE."""

    def __init__(self):
        self.data = b""
        self.gltf = {"asset": {"version": "2.0"}}

    def add(self, kind, item):
        self.gltf.setdefault(kind, []).append(item)
        return len(self.gltf[kind]) - 1

    def index(self, name):
        return [node["name"] for node in self.gltf["nodes"]].index(name)

    def accessor(self, rows, code="f"):
        packed = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(packed)})
        self.data += packed
        kind = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[len(rows[0])]
        return self.add("accessors", {"bufferView": view, "componentType": {"f": 5126, "H": 5123}[code],
                                      "count": len(rows), "type": kind})

    def node(self, name, parent=None, **keys):
        index = self.add("nodes", {"name": name, **keys})
        if parent is not None:
            self.gltf["nodes"][self.index(parent)].setdefault("children", []).append(index)
        return self

    def mesh(self, name, parent=None, joints=(), morphs=(), **keys):
        """With `joints`, all vertices follow the first. Morph i lifts every vertex by i + 1 along z."""
        primitive = {"attributes": {"POSITION": self.accessor(TRIANGLE)}}
        mesh = {"primitives": [primitive]}
        if joints:
            primitive["attributes"].update(JOINTS_0=self.accessor([(0, 0, 0, 0)] * 3, "H"),
                                           WEIGHTS_0=self.accessor([(1, 0, 0, 0)] * 3))
            keys["skin"] = self.add("skins", {"joints": [self.index(joint) for joint in joints],
                                              "inverseBindMatrices": self.accessor([IDENTITY] * len(joints))})
        if morphs:
            primitive["targets"] = [{"POSITION": self.accessor([(0, 0, i + 1)] * 3)} for i in range(len(morphs))]
            mesh["extras"] = {"targetNames": list(morphs)}
        return self.node(name, parent, mesh=self.add("meshes", mesh), **keys)

    def slide(self, clip, *nodes, to=(2, 0, 0)):
        """A clip that moves the nodes from the origin over one second."""
        sampler = {"input": self.accessor([(0,), (1,)]), "output": self.accessor([(0, 0, 0), to])}
        channels = [{"sampler": 0, "target": {"node": self.index(node), "path": "translation"}} for node in nodes]
        self.add("animations", {"name": clip, "samplers": [sampler], "channels": channels})
        return self

    def json(self):
        if not self.data:
            return self.gltf
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        return {**self.gltf, "buffers": [{"byteLength": len(self.data), "uri": uri}]}
