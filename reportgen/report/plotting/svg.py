"""Export a figure as SVG that is small, reproducible, and safe to inline beside others."""

import io
import re
import warnings
from typing import Any

import numpy as np
from lxml import etree
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform, Transform

FONT_FAMILY = "'Report Sans', 'Source Sans 3', Helvetica, Arial, sans-serif"
NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
SVG = "{http://www.w3.org/2000/svg}"
EXCESS_DIGITS = re.compile(r"(?<=\d\.\d\d)\d+")
INVALID_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
POINTS_PER_INCH = 72


class CompactRenderer(RendererSVG):
    """Writes few elements, because WeasyPrint's time is proportional to their number."""

    def open_group(self, s: str, gid: str | None = None) -> None:
        pass

    def close_group(self, s: str) -> None:
        pass

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        """Omit the clip path if it would clip nothing."""
        if (box := gc.get_clip_rectangle()) is not None:
            points = transform.transform(path.vertices)
            padded = box.padded(0.5)
            if not ((points < padded.min) | (points > padded.max)).any():
                gc.set_clip_rectangle(None)
        super().draw_path(gc, path, transform, rgbFace)  # type: ignore[no-untyped-call]
        gc.set_clip_rectangle(box)

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        """Write all markers of a line as one path, in place of a ``<use>`` for each."""
        centres = trans.transform(path.vertices)
        centres = centres[np.isfinite(centres).all(axis=1)]
        marker = marker_path.transformed(marker_trans)
        if not len(centres):
            return
        if marker_path is not Path.unit_circle() or rgbFace is None:
            self.draw_path(gc, _repeat_path(marker, centres), IdentityTransform(), rgbFace)
            return
        # The round caps of a very short stroke make a disc from 2 vertices instead of 26.
        strokes = _repeat_path(Path([(0, 0), (0.02, 0)]), centres)
        diameter, edge_width = np.ptp(np.asarray(marker.vertices)), gc.get_linewidth()
        discs = [(gc.get_rgb(), diameter + edge_width)] if edge_width else []
        gc.set_capstyle("round")
        for colour, width in [*discs, (rgbFace, diameter - edge_width)]:
            gc.set_foreground(colour)
            gc.set_linewidth(round(width, 2))
            self.draw_path(gc, strokes, IdentityTransform())


def _repeat_path(path: Path, offsets: Any) -> Path:
    closed = Path.make_compound_path(path)  # This always has codes.
    vertices = (offsets[:, None] + closed.vertices).reshape(-1, 2)
    return Path(vertices, np.tile(np.asarray(closed.codes), len(offsets)))


def export_svg(figure: Figure, alt: str) -> str:
    """Return ``figure``, which is modified, as SVG. Call it within ``use_style``."""
    for axes in figure.axes:
        axes.patch.set_visible(axes.patch.get_facecolor()[-1] != 0)
        for axis in (axes.xaxis, axes.yaxis):
            if not axis.get_label_text():
                axis.set_label_coords(0, 0)  # Skips measuring the tick labels.
    stream = io.StringIO()
    figure.set_dpi(POINTS_PER_INCH)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The PDF stage names the font.
        renderer: Any = CompactRenderer(*figure.bbox.size, stream, metadata=NO_METADATA)  # type: ignore
        figure.draw(renderer)
        renderer.finalize()
    text = INVALID_XML.sub("", stream.getvalue())
    parser = etree.XMLParser(remove_blank_text=True, remove_comments=True)
    root = etree.fromstring(text[text.index("<svg") :], parser)
    _minify_svg(root)
    root.attrib.update({"role": "img", "stroke-linejoin": "round", "font-family": FONT_FAMILY})
    left = min(axes.bbox.x0 for axes in figure.axes)
    if not any(axes.get_yticklabels() for axes in figure.axes if axes.bbox.x0 > left + 1):
        root.set("data-label-width", f"{left - 1:.1f}")  # The labels apply to every column.
    title = etree.Element(f"{SVG}title")
    title.text = INVALID_XML.sub("", alt)
    root.insert(0, title)
    return etree.tostring(root, encoding="unicode")


def _minify_svg(root: etree._Element) -> None:
    """Turn inline styles into attributes, round coordinates, and merge adjacent strokes."""
    root.remove(root[0])  # matplotlib's style sheet, which would apply to the whole page.
    previous_path, previous_style = None, None
    for element in list(root):
        attributes = element.attrib
        style = str(attributes.pop("style", ""))
        for key, value in re.findall(r"([\w-]+): ([^;]+)", style):
            if key != "font-family":
                element.set(key, value)
        if element.get("transform", "").startswith("rotate(-0 "):
            del attributes["transform"]
        for key in {"d", "x", "y"}.intersection(map(str, attributes)):
            element.set(key, EXCESS_DIGITS.sub("", " ".join(element.get(key, "").split())))
        if element.tag != f"{SVG}path":
            continue
        if element.get("fill") != "none" or "clip-path" in attributes:
            previous_path = None
        elif previous_path is not None and style == previous_style:
            previous_path.set("d", f"{previous_path.get('d', '')} {element.get('d', '')}")
            root.remove(element)
        else:
            previous_path, previous_style = element, style
