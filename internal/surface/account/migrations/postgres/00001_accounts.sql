-- As for SQLite, whose tables have a rowid of their own accord.
CREATE TABLE users (
    id       TEXT PRIMARY KEY,
    provider TEXT NOT NULL,
    subject  TEXT NOT NULL,
    name     TEXT NOT NULL,
    email    TEXT NOT NULL,
    member   TEXT NOT NULL,
    disabled BOOLEAN NOT NULL DEFAULT FALSE,
    created  BIGINT NOT NULL,
    seen     BIGINT NOT NULL DEFAULT 0,
    rowid    BIGINT GENERATED ALWAYS AS IDENTITY,
    UNIQUE (provider, subject)
);

CREATE TABLE credentials (
    id      TEXT PRIMARY KEY,
    digest  BYTEA NOT NULL UNIQUE,
    kind    TEXT NOT NULL,
    "user"  TEXT NOT NULL,
    parent  TEXT REFERENCES credentials (id) ON DELETE CASCADE,
    name    TEXT NOT NULL,
    scopes  TEXT NOT NULL,
    created BIGINT NOT NULL,
    expires BIGINT NOT NULL,
    used    BIGINT NOT NULL DEFAULT 0,
    rowid   BIGINT GENERATED ALWAYS AS IDENTITY
);
CREATE INDEX credentials_by_user ON credentials ("user", kind);
CREATE INDEX credentials_by_parent ON credentials (parent);

CREATE TABLE documents (name TEXT PRIMARY KEY, json TEXT NOT NULL);

CREATE TABLE spending (
    "user" TEXT NOT NULL,
    day    TEXT NOT NULL,
    task   TEXT NOT NULL,
    model  TEXT NOT NULL,
    input  BIGINT NOT NULL,
    output BIGINT NOT NULL,
    cost   DOUBLE PRECISION NOT NULL,
    PRIMARY KEY ("user", day, task, model)
);

CREATE TABLE audit (
    seq     BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time    BIGINT NOT NULL,
    "user"  TEXT NOT NULL,
    action  TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail  TEXT NOT NULL
);

CREATE FUNCTION unixepoch() RETURNS BIGINT LANGUAGE sql STABLE RETURN floor(extract(epoch FROM now()));
