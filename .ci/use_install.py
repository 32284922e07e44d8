"""Checks an installed copy: that it is whole, takes one import name, and serves the examples."""

import re
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

import httpx

checkout = Path(sys.argv[1])
installed = {str(file) for file in files("cascade-rdf")}
folders = ["cascade_rdf", "service", "ontology", "shapes", "examples"]
tracked = subprocess.check_output(["git", "ls-files", *folders], cwd=checkout, text=True).split()
absent = {"cascade_rdf/" + name.removeprefix("cascade_rdf/") for name in tracked} - installed
assert not absent, f"not installed: {sorted(absent)}"
assert all(name.startswith(("cascade_rdf", "..")) for name in installed), "a second import name"

command = [Path(sys.executable).with_name("cascade-rdf"), "serve", "--port", "0"]
with subprocess.Popen(
    command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
) as server:
    try:
        addresses = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
        url = next(filter(None, addresses))[0]
        query = {"query": "SELECT ?clip { ?clip a cascade:Clip }"}
        answer = httpx.get(f"{url}/sparql", params=query, timeout=60).json()
        examples = list((checkout / "examples" / "clips").glob("*.json"))
        assert len(answer["results"]["bindings"]) == len(examples)
        httpx.get(url, timeout=60).raise_for_status()
    finally:
        server.terminate()
