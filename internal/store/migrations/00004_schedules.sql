-- +goose Up
-- Times are in seconds since 1970.
CREATE TABLE schedules (
    id      TEXT PRIMARY KEY, -- never used again, unlike a name
    name    TEXT NOT NULL UNIQUE,
    dir     TEXT NOT NULL,
    plan    TEXT NOT NULL,    -- JSON
    next    BIGINT,           -- none while it is paused
    created BIGINT NOT NULL
);
CREATE INDEX schedules_by_next ON schedules (next);

CREATE TABLE schedule_files (
    schedule TEXT NOT NULL REFERENCES schedules ON DELETE CASCADE,
    name     TEXT NOT NULL,
    data     BLOB NOT NULL,
    PRIMARY KEY (schedule, name)
);

-- A run that has neither a task nor an error is yet to be started.
CREATE TABLE schedule_runs (
    schedule TEXT NOT NULL REFERENCES schedules ON DELETE CASCADE,
    number   BIGINT NOT NULL,
    due      BIGINT NOT NULL,
    by_hand  BOOLEAN NOT NULL,
    task     TEXT NOT NULL DEFAULT '',
    error    TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (schedule, number)
);
CREATE INDEX schedule_runs_to_start ON schedule_runs (schedule) WHERE task = '' AND error = '';
