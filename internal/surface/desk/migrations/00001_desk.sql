-- +goose Up
-- Times are in milliseconds since 1970.
CREATE TABLE ledger (
    seq     INTEGER PRIMARY KEY,
    kind    TEXT NOT NULL,
    key     TEXT NOT NULL,
    lane    TEXT NOT NULL,
    user_id TEXT NOT NULL,
    body    TEXT NOT NULL,              -- JSON, until it is done
    state   TEXT NOT NULL,
    due     BIGINT,                     -- only the first of a lane that waits has one
    tries   INTEGER NOT NULL DEFAULT 0,
    unsure  BOOLEAN NOT NULL DEFAULT FALSE,
    receipt TEXT NOT NULL DEFAULT '',
    error   TEXT NOT NULL DEFAULT '',
    created BIGINT NOT NULL,
    ended   BIGINT,
    UNIQUE (kind, key)
);
CREATE INDEX ledger_due ON ledger (kind, due) WHERE due IS NOT NULL;
CREATE INDEX ledger_lanes ON ledger (lane, seq) WHERE state = 'waiting';
CREATE INDEX ledger_open ON ledger (user_id, seq) WHERE state <> 'done';
CREATE INDEX ledger_ended ON ledger (ended) WHERE ended IS NOT NULL;

CREATE TABLE follows (
    user_id TEXT NOT NULL,
    task    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    data    TEXT NOT NULL,
    seq     BIGINT NOT NULL, -- the last event that was told
    moved   BOOLEAN NOT NULL,
    PRIMARY KEY (user_id, task, kind, data)
);
CREATE INDEX follows_moved ON follows (user_id) WHERE moved;

-- How far each user's journal has been looked through for tasks that have moved.
CREATE TABLE cursors (
    user_id TEXT PRIMARY KEY,
    place   BIGINT NOT NULL,
    task    TEXT NOT NULL,
    seq     BIGINT NOT NULL
);
