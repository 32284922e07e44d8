"""Derives what a clip's annotation implies, from the ontology's axioms and SHACL-AF rules."""

from cascade_rdf.reasoning.derivation import check_recipe, derive
from cascade_rdf.reasoning.publishing import rules_turtle
from cascade_rdf.reasoning.scenarios import ScenarioMatch, scenario_matches

__all__ = ["ScenarioMatch", "check_recipe", "derive", "rules_turtle", "scenario_matches"]
