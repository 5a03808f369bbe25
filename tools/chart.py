"""Draws docs/images/ratios.svg from the first table of docs/performance.md."""
import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
LEFT, UNIT, ROW, TOP = 370, 80, 22, 14
COLORS = {"ACL": "#e76f51", "ozz": "#2a9d8f"}


def read_ratios() -> list[tuple[str, str, float]]:
    table = re.search(r"(^\|.*\n)+", (DOCS / "performance.md").read_text(), re.M)
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.group().splitlines()[2:]]
    return [(work, peer, float(ratio.rstrip("x"))) for work, peer, ratio, *_ in rows]


def draw(ratios: list[tuple[str, str, float]]) -> str:
    longest = int(max(ratio for _, _, ratio in ratios)) + 1
    bottom = TOP + ROW * len(ratios)
    marks = []
    for tick in range(longest + 1):
        x = LEFT + UNIT * tick
        marks.append(f'<path d="M{x} {TOP - 4}V{bottom}" stroke="{"#555" if tick == 1 else "#ddd"}"/>')
        marks.append(f'<text x="{x}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>')
    for index, (work, peer, ratio) in enumerate(ratios):
        y, width = TOP + ROW * index, round(UNIT * ratio)
        marks.append(f'<text x="{LEFT - 8}" y="{y + 12}" text-anchor="end">{escape(work)}</text>')
        marks.append(f'<rect x="{LEFT}" y="{y}" width="{width}" height="15" fill="{COLORS[peer]}"/>')
        marks.append(f'<text x="{LEFT + width + 6}" y="{y + 12}">{ratio:.2f}x {peer}</text>')
    size = f'width="{LEFT + UNIT * longest + 70}" height="{bottom + 28}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
                      f'<rect {size} fill="white"/>', *marks, "</svg>\n"])


(DOCS / "images" / "ratios.svg").write_text(draw(read_ratios()))
