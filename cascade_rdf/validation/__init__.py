"""Checks clips against the annotation rules, and says what is wrong in words to act on."""

from cascade_rdf.names import PROFILES
from cascade_rdf.validation.api import validate, validate_with
from cascade_rdf.validation.checks import check_recipe, findings_by_clip
from cascade_rdf.validation.report import FileReport, Finding, Report
from cascade_rdf.validation.rulebook import Rule, rules, shapes_turtle

__all__ = [
    "PROFILES",
    "FileReport",
    "Finding",
    "Report",
    "Rule",
    "check_recipe",
    "findings_by_clip",
    "rules",
    "shapes_turtle",
    "validate",
    "validate_with",
]
