"""Turns a chart made in Word into an SVG, so that it is a figure like any other.

The SVG has the chart's words, two axes with a tick, and a stroke for each value. It is not meant to
look like the chart.
"""

from typing import Any

from lxml import etree

CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
MOST_VALUES = 500


def chart_as_svg(chart: Any) -> bytes:
    """Its words are its title, the names of its axes and series, and categories that are text."""
    svg = etree.Element("svg", xmlns="http://www.w3.org/2000/svg")
    names = (*chart.iter(f"{CHART}tx"), *chart.iterfind(f".//{CHART}cat/{CHART}strRef//{CHART}pt"))
    for name in names:
        lines = name.findall(f".//{DRAWING}p") or [name]
        words = (
            "".join(line.itertext(f"{DRAWING}t", f"{CHART}v", with_tail=False)) for line in lines
        )
        etree.SubElement(svg, "text").text = " ".join(words)
    for series in chart.iter(f"{CHART}val", f"{CHART}yVal"):
        for place, value in enumerate(series.findall(f".//{CHART}v")[:MOST_VALUES]):
            etree.SubElement(svg, "path", d=f"M{place} 0V{value.text}")
    for tick, axis in enumerate(("M0 0H1", "M0 0V1")):
        etree.SubElement(svg, "text").text = str(tick)
        etree.SubElement(svg, "path", d=axis)
    return bytes(etree.tostring(svg))
