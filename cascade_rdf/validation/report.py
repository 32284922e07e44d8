"""What validation found, as text, JSON, a W3C validation report or a table."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, astuple, dataclass, field, fields
from itertools import count
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from cascade_rdf.names import PREFIXES
from cascade_rdf.terminal import counted, visible
from cascade_rdf.validation.rulebook import PART, RULE, Rulebook, Severity
from cascade_rdf.validation.shacl import Result, Term, sh
from cascade_rdf.validation.shacl.graph import TYPE

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Finding:
    """One mistake, or one thing that is suspicious."""

    rule: str
    severity: Severity
    #: The JSON pointer of the record at fault. None for RDF input and unreadable files.
    pointer: str | None
    #: The IRI of that record. None for an unreadable file.
    focus: str | None
    message: str


@dataclass(frozen=True)
class FileReport:
    """The findings on one clip, or on input that could not be read as one."""

    path: str
    clip_id: str | None
    findings: tuple[Finding, ...]
    #: For each finding, its triples in a W3C validation report.
    details: tuple["Details", ...] = field(default=(), repr=False, compare=False)

    @property
    def conforms(self) -> bool:
        """Whether there is no violation. Warnings do not count."""
        return all(finding.severity != "violation" for finding in self.findings)


@dataclass(frozen=True, repr=False)
class Report:
    """The outcome of `validate`. It is true if everything conforms."""

    files: tuple[FileReport, ...]
    profile: str
    ignored: tuple[str, ...] = ()
    #: JSON keys that are no part of the format. They are legal, but may be misspellings.
    unknown_keys: frozenset[str] = frozenset()

    @property
    def conforms(self) -> bool:
        return all(file.conforms for file in self.files)

    @property
    def findings(self) -> list[Finding]:
        return [finding for file in self.files for finding in file.findings]

    def __bool__(self) -> bool:
        return self.conforms

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Report: {self._verdict()}>"

    def text(self) -> str:
        """A line for each finding, as a compiler would give, and then the summary."""
        lines = [
            visible(f"{file.path}{_place(one)}: {one.severity}: {one.message} [{one.rule}]")
            for file in self.files
            for one in file.findings
        ]
        return "\n".join([*lines, "", self.summary()] if lines else [self.summary()])

    def summary(self) -> str:
        """The count of findings by rule, the verdict, and any waivers."""
        findings = Counter((one.severity, one.rule) for one in self.findings)
        clips = Counter(
            kind for file in self.files for kind in {(f.severity, f.rule) for f in file.findings}
        )
        lines = [f"{'findings':>8}  {'clips':>6}  {'severity':9}  rule"] if findings else []
        for kind in sorted(findings, key=lambda kind: (kind[0], -findings[kind], kind[1])):
            lines.append(f"{findings[kind]:8}  {clips[kind]:6}  {kind[0]:9}  {kind[1]}")
        lines += [""] * bool(lines) + [self._verdict() + "."]
        if self.ignored:
            lines.append(f"Ignored: {', '.join(self.ignored)}.")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        """What `json` writes. It has the key `ignored` only if some rule was waived."""
        files = [
            {
                "path": file.path,
                "clip_id": file.clip_id,
                "conforms": file.conforms,
                "findings": [asdict(finding) for finding in file.findings],
            }
            for file in self.files
        ]
        waivers = {"ignored": list(self.ignored)} if self.ignored else {}
        return {"conforms": self.conforms, "files": files, **waivers}

    def json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False)

    def turtle(self) -> str:
        """A W3C validation report. As SHACL demands, a warning too makes `sh:conforms` false."""
        report = ox.BlankNode("report")
        triples = [
            ox.Triple(report, TYPE, sh("ValidationReport")),
            ox.Triple(report, sh("conforms"), ox.Literal(not self.findings)),
            *(ox.Triple(report, _IGNORED, ox.Literal(rule)) for rule in self.ignored),
        ]
        nodes = (ox.BlankNode(f"result{number}") for number in count(1))  # the same on each run
        results = [
            (next(nodes), file, finding, details)
            for file in self.files
            for finding, details in zip(file.findings, file.details, strict=True)
        ]
        triples += [ox.Triple(report, sh("result"), result[0]) for result in results]
        for result in results:
            triples += _result_triples(*result)
        prefixes = {name: PREFIXES[name] for name in ("cascade", "dcterms", "rdf", "sh", "xsd")}
        prefixes |= {"rule": RULE, "part": PART}
        return (
            ox.serialize(triples, format=ox.RdfFormat.TURTLE, prefixes=prefixes) or b""
        ).decode()

    def table(self) -> "pd.DataFrame":
        """A row for each finding."""
        import pandas as pd

        rows = [(f.path, f.clip_id, *astuple(one)) for f in self.files for one in f.findings]
        return pd.DataFrame(rows, columns=["path", "clip_id", *(f.name for f in fields(Finding))])

    def _verdict(self) -> str:
        clips = [file for file in self.files if file.clip_id is not None]
        counts = Counter(finding.severity for finding in self.findings)
        unread = len(self.files) - len(clips)
        return (
            f"{sum(file.conforms for file in clips):,} of {counted(len(clips), 'clip')} "
            f"conform{'s' * (len(clips) == 1)} to {self.profile}"
            + f", and {counted(unread, 'input')} could not be read" * bool(unread)
            + f": {counted(counts['violation'], 'violation')}, "
            + counted(counts["warning"], "warning")
        )


@dataclass(frozen=True)
class Details:
    """A SHACL result, with the triples that spell out its path if that is not a plain property."""

    result: Result
    path: tuple[ox.Triple, ...] = ()

    @classmethod
    def of(cls, result: Result, books: list[Rulebook]) -> "Details":
        nodes, triples = [result.path], []
        for node in nodes:
            for book in books if isinstance(node, ox.BlankNode) else ():
                for predicate, values in book.graph.about.get(node, {}).items():  # type: ignore[arg-type]
                    triples += [ox.Triple(node, predicate, value) for value in values]  # type: ignore[arg-type]
                    nodes += [value for value in values if value not in nodes]
        return cls(result, tuple(triples))


_IGNORED, _RULE, _POINTER = (ox.NamedNode(PART + name) for name in ("ignored", "rule", "pointer"))
_SOURCE = ox.NamedNode(PREFIXES["dcterms"] + "source")


def standalone_result(rule: str, focus: Term, severity: Severity = "violation") -> Result:
    """The result of a rule that is not a shape."""
    component = ox.NamedNode(PART + "DocumentConstraintComponent")
    return Result(ox.NamedNode(RULE + rule), component, sh(severity.title()), focus, None, None, "")


def _result_triples(
    node: ox.BlankNode, file: FileReport, finding: Finding, details: Details
) -> Iterator[ox.Triple]:
    result = details.result
    copies: dict[Any, Any] = {
        triple.subject: ox.BlankNode(f"{node.value}path{number}")
        for number, triple in enumerate(details.path)
    }
    said = {
        TYPE: sh("ValidationResult"),
        sh("focusNode"): result.focus,
        sh("resultPath"): copies.get(result.path, result.path),
        sh("value"): result.value,
        sh("resultSeverity"): result.severity,
        sh("resultMessage"): ox.Literal(finding.message),
        sh("sourceShape"): result.shape,
        sh("sourceConstraintComponent"): result.component,
        _RULE: ox.Literal(finding.rule),
        _SOURCE: ox.Literal(file.path),
        _POINTER: None if finding.pointer is None else ox.Literal(finding.pointer),
    }
    yield from (ox.Triple(node, key, value) for key, value in said.items() if value is not None)
    for subject, predicate, value in details.path:
        yield ox.Triple(copies[subject], predicate, copies.get(value, value))


def _place(finding: Finding) -> str:
    if finding.pointer is None and finding.focus:
        return f":<{finding.focus}>"
    return f":{finding.pointer}" if finding.pointer else ""
