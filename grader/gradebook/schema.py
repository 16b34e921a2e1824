"""Every table of a new gradebook. A change here needs a migration: see `migrations/`.

A table about a person or an attempt refers to it `ON DELETE CASCADE`, so that `forget` erases it.
"""

APPLICATION_ID = int.from_bytes(b"MLPG")

TABLES = """
CREATE TABLE blobs (name TEXT PRIMARY KEY, personal INTEGER NOT NULL, content BLOB NOT NULL);

CREATE TABLE people (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    version INTEGER NOT NULL DEFAULT 0,
    team INTEGER,
    left_input INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX people_by_team ON people (team);
CREATE TABLE forgotten (id_mark BLOB PRIMARY KEY, name_mark BLOB NOT NULL);

CREATE TABLE contents (hash BLOB PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE files (
    digest TEXT NOT NULL,
    name BLOB NOT NULL,
    hash BLOB NOT NULL,
    PRIMARY KEY (digest, name)
) WITHOUT ROWID;

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL,
    submission BLOB NOT NULL,
    received TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    round INTEGER NOT NULL DEFAULT 0,
    key TEXT,
    fault TEXT NOT NULL DEFAULT '',
    uploader TEXT REFERENCES people ON DELETE SET NULL
);
CREATE INDEX attempts_by_digest ON attempts (digest);
CREATE INDEX attempts_by_uploader ON attempts (uploader);
CREATE INDEX attempts_by_state ON attempts (state, id);
CREATE TABLE authors (
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
    position INTEGER NOT NULL,
    place INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (student, attempt)
) WITHOUT ROWID;
CREATE INDEX authors_by_attempt ON authors (attempt, position);
CREATE TABLE former_ids (
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    PRIMARY KEY (attempt, student)
) WITHOUT ROWID;

CREATE TABLE results (
    key TEXT PRIMARY KEY,
    parts TEXT NOT NULL,
    files TEXT NOT NULL,
    result BLOB NOT NULL
);
CREATE TABLE extracts (
    key TEXT PRIMARY KEY REFERENCES results ON DELETE CASCADE,
    extracts BLOB NOT NULL
);
CREATE TABLE fingerprints (
    fingerprint INTEGER NOT NULL,
    key TEXT NOT NULL REFERENCES results ON DELETE CASCADE,
    PRIMARY KEY (fingerprint, key)
) WITHOUT ROWID;
CREATE INDEX fingerprints_by_key ON fingerprints (key);
CREATE INDEX attempts_by_key ON attempts (key);
CREATE TABLE gradings (
    id INTEGER PRIMARY KEY,
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
    at TEXT NOT NULL,
    key TEXT,
    score REAL,
    max_score REAL,
    fault TEXT NOT NULL
);
CREATE INDEX gradings_by_attempt ON gradings (attempt);

CREATE TABLE decisions (
    number INTEGER NOT NULL,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    decision BLOB NOT NULL,
    undone_by TEXT,
    undone_at TEXT,
    PRIMARY KEY (student, number)
);
CREATE INDEX decisions_by_number ON decisions (number);
CREATE TABLE rubric_items (id INTEGER PRIMARY KEY, number INTEGER NOT NULL, item BLOB NOT NULL);

CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    destination TEXT NOT NULL,
    sent INTEGER NOT NULL,
    delivery BLOB NOT NULL
);
CREATE INDEX deliveries_by_student ON deliveries (student, destination);

CREATE TABLE rendered (
    student TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    stamp TEXT NOT NULL
);
CREATE TABLE typed (
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    edition TEXT NOT NULL,
    heading TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (student, edition, heading)
);

CREATE TABLE receipts (
    id TEXT PRIMARY KEY,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE
);
CREATE INDEX receipts_by_student ON receipts (student);
CREATE INDEX receipts_by_attempt ON receipts (attempt);

CREATE TABLE ledger (
    destination TEXT NOT NULL,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    entry BLOB NOT NULL,
    owed INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    due REAL DEFAULT 0,
    trouble TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (destination, student)
);
CREATE TABLE sync_taken (
    student TEXT REFERENCES people ON DELETE CASCADE,
    stamp TEXT,
    number INTEGER NOT NULL,
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
    PRIMARY KEY (student, stamp)
);

CREATE TABLE staff (
    id TEXT PRIMARY KEY,
    member BLOB NOT NULL,
    password BLOB
);
CREATE TABLE invitations (
    hash BLOB PRIMARY KEY,
    member TEXT NOT NULL REFERENCES staff ON DELETE CASCADE,
    expires REAL NOT NULL
);
CREATE TABLE shares (
    student TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    marker TEXT NOT NULL,
    by_hand INTEGER NOT NULL
);
CREATE INDEX shares_by_marker ON shares (marker);
CREATE TABLE regrade_requests (
    number INTEGER NOT NULL,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    asker TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
    is_open INTEGER NOT NULL,
    request BLOB NOT NULL,
    PRIMARY KEY (student, number)
);
CREATE INDEX regrade_requests_by_number ON regrade_requests (number);
CREATE INDEX regrade_requests_by_asker ON regrade_requests (asker);
CREATE INDEX regrade_requests_by_attempt ON regrade_requests (attempt);

CREATE TABLE ended_sessions (id TEXT PRIMARY KEY, expires REAL NOT NULL);

CREATE TABLE lti_platforms (
    issuer TEXT NOT NULL,
    client_id TEXT NOT NULL,
    auth_url TEXT NOT NULL,
    token_url TEXT NOT NULL,
    keys_url TEXT NOT NULL,
    audience TEXT NOT NULL,
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    UNIQUE (issuer, client_id)
);
CREATE TABLE lti_codes (
    hash BLOB PRIMARY KEY,
    purpose TEXT NOT NULL,
    expires REAL NOT NULL
);
CREATE TABLE lti_courses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    platform INTEGER NOT NULL REFERENCES lti_platforms ON DELETE CASCADE,
    deployment TEXT NOT NULL,
    context TEXT NOT NULL,
    title TEXT NOT NULL,
    UNIQUE (platform, deployment, context)
);
CREATE TABLE lti_teachers (
    course INTEGER NOT NULL REFERENCES lti_courses ON DELETE CASCADE,
    sub TEXT NOT NULL,
    PRIMARY KEY (course, sub)
);
CREATE TABLE lti_activities (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    course INTEGER NOT NULL REFERENCES lti_courses ON DELETE CASCADE,
    link TEXT NOT NULL,
    title TEXT NOT NULL,
    family TEXT NOT NULL,
    line_item TEXT NOT NULL,
    scopes TEXT NOT NULL,
    lab TEXT NOT NULL DEFAULT '',
    UNIQUE (course, link)
);
CREATE TABLE lti_people (
    id TEXT PRIMARY KEY,
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE
);
CREATE TABLE lti_seats (
    student TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
    activity INTEGER NOT NULL REFERENCES lti_activities ON DELETE CASCADE,
    sub TEXT NOT NULL,
    PRIMARY KEY (student, activity)
);
"""
