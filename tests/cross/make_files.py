"""Writes, in the working folder, the inputs that are too large or odd to keep."""
import math
import random
from pathlib import Path


def write_long_take(joints=21, frames=3000):
    """Long and rough enough to be streamed, with fields of many widths."""
    lines = ["HIERARCHY", "ROOT j0", "{", "OFFSET 0 1 0",
             "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation"]
    for joint in range(1, joints):
        lines += [f"JOINT j{joint}", "{", "OFFSET 0 0.1 0.02", "CHANNELS 3 Zrotation Xrotation Yrotation"]
        lines += ["}"] * 4 if joint % 4 == 0 else []
    lines += ["}", "MOTION", f"Frames: {frames}", "Frame Time: 0.025"]
    draw = random.Random(1)
    waves = [(1 if i < 3 else draw.uniform(0, 80), draw.uniform(0.01, 0.4)) for i in range(3 * joints + 3)]
    for frame in range(frames):
        lines.append(" ".join(f"{size * math.sin(frame * pace) + draw.gauss(0, 0.002 * size):.4f}" for size, pace in waves))
    Path("take.bvh").write_text("\n".join(lines) + "\n")


write_long_take()
Path("\u9aa8.bin").write_bytes(b"bone")
with open("huge.bin", "wb") as sparse:
    sparse.seek(5 << 30)
    sparse.write(b"mark")
