"""Small models to draw, and ways to look at what was drawn."""
import base64
import struct
import subprocess
import unittest
import zlib

from harness import SINEW


def is_left_out(command):
    return "Not in this build" in subprocess.run([SINEW, command, "--help"], capture_output=True, text=True).stdout


def needs(command):
    return unittest.skipIf(is_left_out(command), f"this build has no `{command}`")


class Picture:
    def __init__(self, width, height, pixels):
        self.width, self.height, self.pixels = width, height, pixels

    def where(self, channel):
        """The places where red, green or blue is far above the other two."""
        return [(i % self.width, i // self.width) for i, pixel in enumerate(self.pixels)
                if pixel[channel] > 60 + max(pixel[channel - 1], pixel[channel - 2])]

    def box(self, channel):
        xs, ys = zip(*self.where(channel))
        return min(xs), min(ys), max(xs), max(ys)


def paeth(left, up, corner):
    return min((left, up, corner), key=lambda value: abs(left + up - corner - value))


def read_png(path):
    data = path.read_bytes()
    width, height, depth, kind = struct.unpack(">IIBB", data[16:26])
    assert (depth, kind) == (8, 2)
    raw = zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4:])
    size = 3 * width
    above, pixels = [0] * (size + 3), []
    for y in range(height):
        method, row = raw[y * (size + 1)], [0, 0, 0]
        for x, byte in enumerate(raw[y * (size + 1) + 1:(y + 1) * (size + 1)]):
            left, up = row[x], above[x + 3]
            guess = paeth(left, up, above[x]) if method == 4 else (0, left, up, (left + up) // 2)[method]
            row.append((byte + guess) & 255)
        pixels += zip(row[3::3], row[4::3], row[5::3])
        above = row
    return Picture(width, height, pixels)


def png_of(*pixels):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 1, len(pixels), 8, 6, 0, 0, 0)) +
            chunk(b"IDAT", zlib.compress(b"".join(bytes((0, *pixel)) for pixel in pixels))) + chunk(b"IEND", b""))


def gif_delays(path):
    data = path.read_bytes()
    at, delays = 13 + 3 * (2 << (data[10] & 7)), []
    while data[at] != 0x3B:
        if data[at:at + 2] == b"\x21\xf9":
            delays.append(struct.unpack_from("<H", data, at + 4)[0])
        at += 2 if data[at] == 0x21 else 11
        while data[at]:
            at += data[at] + 1
        at += 1
    return delays


def data_uri(data, kind="application/octet-stream"):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def flag(size=1.0, travel=1.0, color=(1, 0, 0, 1), image=None, joints=1):
    """A skinned square that faces +Z. The clip Slide moves it along X, Rest does not, and a morph halves its height."""
    model = {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []}

    def accessor(kind, values, code="f"):
        data = struct.pack(f"<{len(values)}{code}", *values)
        index = len(model["buffers"])
        model["buffers"].append({"byteLength": len(data), "uri": data_uri(data)})
        model["bufferViews"].append({"buffer": index, "byteLength": len(data)})
        model["accessors"].append({"bufferView": index, "componentType": {"f": 5126, "H": 5123}[code], "type": kind,
                                   "count": len(values) // (1 if kind == "SCALAR" else int(kind[-1]))})
        return index

    def clip(name, seconds, x):
        return {"name": name, "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
                "samplers": [{"input": accessor("SCALAR", [0, seconds]), "output": accessor("VEC3", [0, 0, 0, x, 0, 0])}]}

    attributes = {"POSITION": accessor("VEC3", [0, 0, 0, size, 0, 0, size, size, 0, 0, size, 0]),
                  "TEXCOORD_0": accessor("VEC2", [0, 1, 1, 1, 1, 0, 0, 0]),
                  "JOINTS_0": accessor("VEC4", [0] * 16, "H"), "WEIGHTS_0": accessor("VEC4", [1, 0, 0, 0] * 4)}
    primitive = {"attributes": attributes, "indices": accessor("SCALAR", [0, 1, 2, 0, 2, 3], "H"), "material": 0,
                 "targets": [{"POSITION": accessor("VEC3", [0] * 6 + [0, -size / 2, 0] * 2)}]}
    surface = {"baseColorFactor": color}
    if image:
        surface["baseColorTexture"] = {"index": 0}
        model.update(textures=[{"source": 0}], images=[{"name": "cloth", "uri": data_uri(image, "image/png")}])
    model.update(nodes=[{"name": "Flag", "mesh": 0, "skin": 0}] + [{"name": f"Pole{i}"} for i in range(joints)],
                 skins=[{"joints": list(range(1, joints + 1))}], meshes=[{"primitives": [primitive]}],
                 materials=[{"pbrMetallicRoughness": surface}],
                 animations=[clip("Slide", 0.7, travel * size), clip("Rest", 2, 0)])
    return model
