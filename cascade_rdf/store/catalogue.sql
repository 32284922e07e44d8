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

-- Each time that a clip came to be served from a document. A clip's versions count from 1.
CREATE TABLE IF NOT EXISTS publications (
    clip_id TEXT NOT NULL,
    version INTEGER NOT NULL,
    document_id INTEGER NOT NULL REFERENCES documents,
    revision INTEGER NOT NULL REFERENCES revisions,
    PRIMARY KEY (clip_id, version)
) WITHOUT ROWID;

-- A revoked token keeps its row.
CREATE TABLE IF NOT EXISTS tokens (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    added_at TEXT NOT NULL,
    revoked_at TEXT
);

-- One row for each round: what a reviewer is looking at never changes.
CREATE TABLE IF NOT EXISTS submissions (
    id INTEGER PRIMARY KEY,
    clip_id TEXT NOT NULL,
    stage INTEGER NOT NULL,
    round INTEGER NOT NULL,
    annotator TEXT NOT NULL,
    submitted_at TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    against INTEGER,  -- the version that was served then
    rules_broken TEXT NOT NULL,  -- JSON
    state TEXT NOT NULL DEFAULT 'pending',
    reviewer TEXT,
    reviewed_at TEXT,
    comment TEXT,
    corrected INTEGER NOT NULL DEFAULT 0,
    version INTEGER  -- the version that it became
);
CREATE INDEX IF NOT EXISTS submissions_by_clip ON submissions (clip_id, version);
CREATE INDEX IF NOT EXISTS submissions_by_annotator ON submissions (annotator, state);
CREATE INDEX IF NOT EXISTS submissions_by_reviewer ON submissions (reviewer, state);

-- A submission's document, and the reviewer's correction. Only a pass adds one to `documents`.
CREATE TABLE IF NOT EXISTS drafts (
    submission_id INTEGER NOT NULL REFERENCES submissions,
    corrected INTEGER NOT NULL,
    name TEXT NOT NULL,
    syntax TEXT NOT NULL,
    findings TEXT NOT NULL,  -- JSON
    content BLOB NOT NULL,
    PRIMARY KEY (submission_id, corrected)
);

-- The rules for which attempts were refused, until the annotator's next submission of the clip.
CREATE TABLE IF NOT EXISTS refusals (
    annotator TEXT NOT NULL,
    clip_id TEXT NOT NULL,
    stage INTEGER NOT NULL,
    rule TEXT NOT NULL,
    PRIMARY KEY (annotator, clip_id, stage, rule)
) WITHOUT ROWID;
