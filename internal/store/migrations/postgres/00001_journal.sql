-- As for SQLite, with a head for each task.
CREATE TABLE tasks (
    key  BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id   TEXT COLLATE "C" NOT NULL UNIQUE,
    root TEXT COLLATE "C" REFERENCES tasks (id) ON DELETE CASCADE
);
CREATE INDEX tasks_by_root ON tasks (root);

-- Each append updates its task's row here, which puts appends in order and fences old owners out.
CREATE TABLE heads (
    task  BIGINT PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    seq   BIGINT NOT NULL DEFAULT 0,
    epoch BIGINT NOT NULL DEFAULT 0, -- of the latest owner's lock
    moved BIGINT NOT NULL DEFAULT 0  -- the transaction of the last append
) WITH (fillfactor = 50);
CREATE INDEX heads_by_move ON heads (moved);

CREATE TABLE events (
    task BIGINT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    seq  BIGINT NOT NULL,
    time BIGINT NOT NULL,
    type TEXT NOT NULL,
    data BYTEA NOT NULL, -- JSON, which may hold what jsonb refuses
    PRIMARY KEY (task, seq)
);

CREATE TABLE summaries (
    task BIGINT PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    seq  BIGINT NOT NULL,
    data BYTEA NOT NULL
);

CREATE TABLE blobs (
    task   TEXT COLLATE "C" NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    data   BYTEA NOT NULL,
    PRIMARY KEY (task, digest)
);

CREATE TABLE consents (
    kind    TEXT NOT NULL,
    subject TEXT NOT NULL,
    digest  TEXT NOT NULL,
    by      TEXT NOT NULL,
    time    BIGINT NOT NULL,
    PRIMARY KEY (kind, subject)
);

CREATE FUNCTION instr(BYTEA, BYTEA) RETURNS INTEGER LANGUAGE sql IMMUTABLE RETURN position($2 IN $1);
