"""Confusion matrices as one SVG drawing."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from ghirbal_core.utils.svg import FOREGROUND_COLOUR, LINE_COLOURS
from ghirbal_models.utils.scores import IntArray

_CELL_SIZE, _LEFT_MARGIN, _TOP_MARGIN = 44, 130, 56
_MATRICES_PER_ROW = 3
_MAX_LABEL_LENGTH = 16


def render_confusion_chart(matrices: Mapping[str, IntArray], labels: Sequence[str]) -> str:
    """Return `matrices` as SVG.

    Rows are true labels and columns predictions; cells are shaded by row share.
    """
    matrix_size = _CELL_SIZE * len(labels)
    width, height = _LEFT_MARGIN + matrix_size, _TOP_MARGIN + matrix_size
    size = (
        width * min(_MATRICES_PER_ROW, len(matrices)) + 20,
        height * -(-len(matrices) // _MATRICES_PER_ROW) + 20,
    )
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox="0 0 {} {}".format(*size))
    root.attrib |= {"font-family": "sans-serif", "font-size": "12", "fill": FOREGROUND_COLOUR}
    SubElement(root, "rect", width=str(size[0]), height=str(size[1]), fill="#ffffff")
    for index, (name, counts) in enumerate(matrices.items()):
        grid_row, grid_column = divmod(index, _MATRICES_PER_ROW)
        translation = (
            f"translate({grid_column * width + _LEFT_MARGIN} {grid_row * height + _TOP_MARGIN})"
        )
        _draw_matrix(SubElement(root, "g", transform=translation), name, counts, labels)
    return tostring(root, encoding="unicode")


def _draw_matrix(group: Element, name: str, counts: IntArray, labels: Sequence[str]) -> None:
    def add_text(x: float, y: float, content: str, anchor: str = "middle") -> None:
        SubElement(group, "text", {"text-anchor": anchor}, x=str(x), y=str(y)).text = content

    add_text(_CELL_SIZE * len(labels) / 2, -24, f"{name}: predicted")
    for label_index, label in enumerate(labels):
        centre = _CELL_SIZE * (label_index + 0.5)
        add_text(centre, -6, str(label_index + 1))
        add_text(-6, centre + 4, f"{label[:_MAX_LABEL_LENGTH]} ({label_index + 1})", "end")
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    for (row, column), count in np.ndenumerate(counts):
        cell = {
            "x": _CELL_SIZE * column,
            "y": _CELL_SIZE * row,
            "width": _CELL_SIZE - 1,
            "height": _CELL_SIZE - 1,
        }
        shade = {"fill": LINE_COLOURS[0], "fill-opacity": f"{0.05 + 0.5 * shares[row, column]:.2f}"}
        SubElement(group, "rect", {key: str(value) for key, value in cell.items()} | shade)
        add_text(_CELL_SIZE * (column + 0.5), _CELL_SIZE * (row + 0.5) + 4, str(count))
