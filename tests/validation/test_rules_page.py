"""docs/validation-rules.md is current. `python -m tests.validation.test_rules_page` writes it."""

from cascade_rdf.validation import PROFILES, rules
from cascade_rdf.validation.keys import MISSPELT_KEY
from cascade_rdf.validation.terms import TERM_RULES, UNREADABLE
from tests.support import REPOSITORY

PAGE = REPOSITORY / "docs" / "validation-rules.md"
TEXT = """# Validation rules

<!-- Generated from shapes/ by `python -m tests.validation.test_rules_page`. -->

What [`validate`](validation.md) checks. The name is the one that findings show and `--ignore`
takes. The section is that of Appendix A in the CASCADE paper. A warning marks what the section
does not forbid, but what is seldom meant.

## Shapes

| Rule | States | `stage1` | `full` | Section |
|---|---|---|---|---|
{shapes}

In `full`, `gap` also covers containment, lane control and poses.

## Documents

These rules are about the document itself, which SHACL cannot tell from the ontology beside it, so
they are not in the exported shapes. All but the first two concern only RDF.

| Rule | States | Severity |
|---|---|---|
{documents}
"""


def page():
    severities = [{rule.name: rule.severity for rule in rules(one)} for one in PROFILES]
    shapes = (
        [
            f"`{rule.name}`",
            rule.message,
            *(of.get(rule.name, "") for of in severities),
            rule.section,
        ]
        for rule in rules()
    )
    documents = (
        [f"`{rule.name}`", rule.message, rule.severity]
        for rule in (UNREADABLE, MISSPELT_KEY, *TERM_RULES)
    )
    return TEXT.format(shapes=_rows(shapes), documents=_rows(documents))


def _rows(rows):
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def test_the_page_is_current():
    assert PAGE.read_text() == page(), "run: python -m tests.validation.test_rules_page"


if __name__ == "__main__":
    PAGE.write_text(page())
