"""Timelines, charts and reports, as SVG and HTML that one stylesheet dresses."""
