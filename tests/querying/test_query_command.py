import csv
import json
import subprocess
import sys

import pytest
import rdflib
from click.testing import CliRunner

from cascade_rdf.cli import main
from tests.support import example_documents

CLIP_IDS = sorted(example_documents())
IDS = "# naïve\nSELECT ?id { ?clip cascade:clipId ?id } ORDER BY ?id\n"
GRAPH = "CONSTRUCT WHERE { ?clip cascade:clipId ?id }"


@pytest.fixture
def query(example_store):
    def query(*arguments, status=0, **options):
        arguments = ["query", *map(str, arguments), "--store", str(example_store.directory)]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    return query


def test_formats(query):
    assert query(IDS).split()[2:] == CLIP_IDS
    assert query(IDS, "--format", "csv").split() == ["id", *CLIP_IDS]
    assert query(IDS, "--format", "tsv").split() == ["?id", *(f'"{id}"' for id in CLIP_IDS)]
    rows = json.loads(query(IDS, "--format", "json"))["results"]["bindings"]
    assert [row["id"]["value"] for row in rows] == CLIP_IDS
    assert query("ASK { ?s a cascade:Clip }") == "true\n"
    assert len(rdflib.Graph().parse(data=query(GRAPH), format="turtle")) == len(CLIP_IDS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_query_from_a_file_or_standard_input(query, tmp_path, encoding):
    (file := tmp_path / "ids.rq").write_bytes(IDS.replace("\n", "\r\n").encode(encoding))
    query("--file", file, "-o", tmp_path / "out")
    outputs = query(file), query(input=file.read_bytes()), (tmp_path / "out").read_text()
    assert [output.split()[2:] for output in outputs] == [CLIP_IDS] * 3


def test_the_table_is_short_exact_and_safe_for_a_terminal(query):
    row = r'(cascade:Car <x/y> 0.123456789012 "007" "a\nb\u001b[2J" UNDEF)'
    table = query(f"SELECT * {{ VALUES (?a ?b ?c ?d ?e ?f) {{ {row} }} }}")
    expected = ["cascade:Car", "<x/y>", "0.123456789012", "007", r"a\nb\x1b[2J"]
    assert table.splitlines()[2].split() == expected


def test_text_in_csv_is_no_formula(query):
    text = query("SELECT ?x { VALUES ?x { '=1+1' '@a,b' -2.5 '-2+3' 'a=b' } }", "--format", "csv")
    cells = [cell for [cell] in csv.reader(text.splitlines())]
    assert cells == ["x", "'=1+1", "'@a,b", "-2.5", "'-2+3", "a=b"]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["missing.rq"], {}, "no file missing.rq"),
        (["ASK { ?s a cascade:Pedestrain }"], {}, "cascade:Pedestrian"),
        ([GRAPH, "--format", "csv"], {}, "turtle"),
        ([r"SELECT ('\u0001' AS ?x) {}", "--format", "xml"], {}, "XML cannot hold"),
        ([IDS, "--format", "turtle"], {}, "csv"),
        ([], {"input": b"ASK {} # caf\xe9 au lait"}, "standard input is not UTF-8"),
        ([], {"input": "#" * 1_000_000}, "--max-query-kb"),
        ([IDS], {"env": {"CASCADE_RDF_MAX_RESULT_MB": "0.00001"}}, "--max-result-mb"),
    ],
)
def test_a_faulty_call_has_status_two(query, arguments, options, message):
    assert message in query(*arguments, status=2, **options)


def test_a_small_query_imports_nothing_heavy(example_store):
    command = [sys.executable, "-X", "importtime", "-m", "cascade_rdf", "query", "ASK {}"]
    done = subprocess.run([*command, "--store", example_store.directory], capture_output=True)
    assert done.stdout == b"true\n"
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "pyoxigraph" in imported
    assert not imported & {"asyncio", "fastapi", "loky", "numpy", "pandas", "pyshacl", "rdflib"}
