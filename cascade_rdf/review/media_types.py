"""The media types in which annotations travel."""

JSON = "application/json"
#: Each with the suffix by which files are read.
SUFFIXES = {
    JSON: ".json",
    "application/x-ndjson": ".jsonl",
    "application/jsonl": ".jsonl",
    "application/ld+json": ".jsonld",
    "text/turtle": ".ttl",
    "application/trig": ".trig",
    "application/n-triples": ".nt",
    "application/n-quads": ".nq",
}
#: By a document's syntax.
MEDIA_TYPES = {"json": JSON, "ntriples": "application/n-triples"}
