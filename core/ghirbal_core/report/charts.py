"""SVG charts for the report, in the subset that both browsers and Qt render."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from ghirbal_core.trends.prevalence_formatting import format_point_estimate
from ghirbal_core.utils.svg import FOREGROUND_COLOUR, SvgCanvas
from ghirbal_models.metrics.prevalence import PrevalenceEstimate
from ghirbal_models.utils.scores import IntArray
from ghirbal_resources.messages import Message

FONT_FAMILY = "IBM Plex Sans Arabic"
_MAX_TICKS = 7
_MAX_LABELLED_BARS = 12
_BAR_COLOUR, _BASELINE_COLOUR = "#d98b78", "#c6c4ba"


def compute_share_ticks(max_share: float) -> list[tuple[float, str]]:
    """Return round tick values from 0 to at least `max_share`, with percentage labels."""
    max_share = max(max_share, 0.004)
    magnitude = 10 ** math.floor(math.log10(max_share / 4))
    step = next(
        magnitude * multiplier
        for multiplier in (1, 2, 5, 10)
        if 5 * magnitude * multiplier >= max_share
    )
    shares = (step * tick_index for tick_index in range(math.ceil(max_share / step - 1e-9) + 1))
    return [(share, f"{100 * share:.3g}%") for share in shares]


def select_tick_indices(slots: IntArray, max_ticks: int = _MAX_TICKS) -> list[int]:
    """Return the indices of the `slots` to label, spaced so that labels do not overlap."""
    min_gap, indices = (int(slots[-1]) + 1) / max_ticks, [0]
    for index in range(1, len(slots)):
        if slots[index] - slots[indices[-1]] >= min_gap:
            indices.append(index)
    return indices


@dataclass(frozen=True)
class ChartBar:
    label: Message
    x_position: int
    estimate: PrevalenceEstimate
    is_baseline: bool = False  # from before the report's dates


def render_estimate_chart(bars: Sequence[ChartBar], language: str) -> Element:
    """Render each estimate as a bar with its interval, or as "?" if there is none."""
    canvas = SvgCanvas(680, 240, FONT_FAMILY)
    shares = [bar.estimate.prevalence for bar in bars]
    max_share = max(share.high for share in shares if share)
    ticks = compute_share_ticks(max_share)
    slots = np.array([bar.x_position - bars[0].x_position for bar in bars])
    y_max, slot_width = ticks[-1][0], 1 / max(int(slots[-1]) + 1, 3)
    centres = ((slots - slots[-1] / 2) * slot_width + 0.5).tolist()
    direction_mark = "\u200f" if language == "ar" else ""
    x_ticks = [
        (centres[index], direction_mark + bars[index].label.render_text(language))
        for index in select_tick_indices(slots)
    ]
    canvas.draw_axes(x_ticks, [(share / y_max, label) for share, label in ticks])
    for bar, share, centre in zip(bars, shares, centres, strict=True):
        x, y = canvas.to_pixels(centre, share.value / y_max if share else 0)
        if share is None:
            canvas.draw_text(x, y - 5, "?", "middle", FOREGROUND_COLOUR)
            continue
        colour = _BASELINE_COLOUR if bar.is_baseline else _BAR_COLOUR
        canvas.draw_bar(centre, 0.7 * slot_width, 0, share.value / y_max, colour)
        canvas.draw_line([centre] * 2, [share.low / y_max, share.high / y_max], FOREGROUND_COLOUR)
        if slots[-1] < _MAX_LABELLED_BARS:
            text = format_point_estimate(bar.estimate)
            canvas.draw_text(x - 3, max(y - 4, 9), text, "end", FOREGROUND_COLOUR)
    return canvas.root
