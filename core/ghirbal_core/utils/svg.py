"""SVG canvas and line chart."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from ghirbal_models.utils.scores import FloatArray

FOREGROUND_COLOUR, MUTED_COLOUR, GRID_COLOUR = "#1e2829", "#5c6768", "#e2e0d8"


LINE_COLOURS = (
    *("#146b64", "#a8402c", "#82590a", "#3b5ba5", "#7a3f8f"),
    *("#5c6768", "#d9730d", "#2a9fd0", "#d0458f", "#6a9a1e"),
)


_MARGIN_LEFT, _MARGIN_TOP, _MARGIN_RIGHT, _MARGIN_BOTTOM = 46, 10, 24, 26


class SvgCanvas:
    """An SVG plot. Methods take x and y as fractions of the plot's width and height."""

    def __init__(self, width: int, height: int, font: str, legend_height: int = 0) -> None:
        view_box = f"0 0 {width} {height + legend_height}"
        self.root = Element("svg", viewBox=view_box)
        self.root.attrib |= {"font-family": font, "font-size": "11"}
        self.root.set("direction", "ltr")
        self.add_element("rect", width=width, height=height + legend_height, fill="#ffffff")
        self.width, self.height = (
            width - _MARGIN_LEFT - _MARGIN_RIGHT,
            height - _MARGIN_TOP - _MARGIN_BOTTOM,
        )

    def add_element(self, tag: str, **attributes: float | str) -> Element:
        formatted_attributes = {
            name: value if isinstance(value, str) else f"{value:.1f}"
            for name, value in attributes.items()
        }
        return SubElement(
            self.root,
            tag,
            {name.replace("_", "-"): value for name, value in formatted_attributes.items()},
        )

    def to_pixels(self, x: float, y: float) -> tuple[float, float]:
        return _MARGIN_LEFT + x * self.width, _MARGIN_TOP + (1 - y) * self.height

    def draw_line(
        self, xs: Sequence[float], ys: Sequence[float], colour: str, width: float = 1
    ) -> None:
        points = " ".join(
            "{:.1f},{:.1f}".format(*self.to_pixels(*point)) for point in zip(xs, ys, strict=True)
        )
        self.add_element("polyline", points=points, fill="none", stroke=colour, stroke_width=width)

    def draw_bar(
        self, centre_x: float, width: float, bottom: float, top: float, colour: str
    ) -> None:
        x, y = self.to_pixels(centre_x - width / 2, top)
        height = (top - bottom) * self.height
        self.add_element("rect", x=x, y=y, width=width * self.width, height=height, fill=colour)

    def draw_text(
        self, x: float, y: float, text: str, anchor: str, colour: str = MUTED_COLOUR
    ) -> None:
        """Draw `text` at (`x`, `y`), which are in pixels, unlike in the other drawing methods."""
        self.add_element("text", x=x, y=y, text_anchor=anchor, fill=colour).text = text

    def draw_axes(
        self, x_ticks: Sequence[tuple[float, str]], y_ticks: Sequence[tuple[float, str]]
    ) -> None:
        for y, label in y_ticks:
            self.draw_line((0, 1), (y, y), GRID_COLOUR)
            self.draw_text(_MARGIN_LEFT - 6, self.to_pixels(0, y)[1] + 4, label, "end")
        for x, label in x_ticks:
            self.draw_text(self.to_pixels(x, 0)[0], _MARGIN_TOP + self.height + 17, label, "middle")


def render_line_chart(
    lines: Mapping[str, tuple[FloatArray, FloatArray]], x_label: str, y_label: str
) -> str:
    """Return an SVG document that plots `lines`, a mapping of name to (x, y) arrays in [0, 1]."""
    canvas = SvgCanvas(420, 340, "sans-serif", legend_height=16 * len(lines) + 22)
    ticks = [(step / 5, f"{step / 5:g}") for step in range(6)]
    canvas.draw_axes(ticks, ticks)
    centre_x, bottom = canvas.to_pixels(0.5, 0)
    canvas.draw_text(centre_x, bottom + 34, x_label, "middle", FOREGROUND_COLOUR)
    rotation = f"translate(12 {canvas.to_pixels(0, 0.5)[1]}) rotate(-90)"
    canvas.add_element(
        "text", transform=rotation, text_anchor="middle", fill=FOREGROUND_COLOUR
    ).text = y_label
    for line_index, (name, (xs, ys)) in enumerate(lines.items()):
        colour = LINE_COLOURS[line_index % len(LINE_COLOURS)]
        canvas.draw_line(xs.tolist(), ys.tolist(), colour, 2)
        canvas.draw_text(_MARGIN_LEFT, bottom + 54 + 16 * line_index, f"— {name}", "start", colour)
    canvas.root.set("xmlns", "http://www.w3.org/2000/svg")
    return tostring(canvas.root, encoding="unicode")
