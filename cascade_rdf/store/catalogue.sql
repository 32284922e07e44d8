-- The base, the profile, and the user's own shapes, waivers, rules and axioms. Values are JSON.
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- One row for each write that changed what is served.
CREATE TABLE IF NOT EXISTS revisions (
    number INTEGER PRIMARY KEY,
    token TEXT NOT NULL,
    made_at TEXT NOT NULL
);

-- Rows are only ever added.
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY,
    clip_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    name TEXT NOT NULL,
    syntax TEXT NOT NULL,
    generated_by TEXT NOT NULL,
    added_at TEXT NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (clip_id, digest)
);

-- A removed clip keeps its row, with no document, so that an older index can catch up.
CREATE TABLE IF NOT EXISTS clips (
    clip_id TEXT PRIMARY KEY,
    document_id INTEGER REFERENCES documents,
    revision INTEGER NOT NULL REFERENCES revisions,
    reviewed INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS clips_by_revision ON clips (revision);

CREATE TABLE IF NOT EXISTS findings (
    clip_id TEXT NOT NULL,
    rule TEXT NOT NULL,
    severity TEXT NOT NULL,
    pointer TEXT,
    focus TEXT,
    message TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS findings_by_clip ON findings (clip_id);

-- Other people's RDF, as N-Triples. A graph that was taken out keeps its row, with no triples.
CREATE TABLE IF NOT EXISTS graphs (
    iri TEXT PRIMARY KEY,
    revision INTEGER NOT NULL REFERENCES revisions,
    triples TEXT
);
