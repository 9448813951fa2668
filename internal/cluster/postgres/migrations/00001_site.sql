-- The processes of the cluster.
CREATE TABLE nodes (
    id      TEXT PRIMARY KEY,
    lease   INTERVAL NOT NULL,
    expires TIMESTAMPTZ NOT NULL
);

-- After a restart of the database, each gets one more lease in which to call in.
CREATE VIEW living AS SELECT id FROM nodes WHERE greatest(expires, pg_postmaster_start_time() + lease) > now();

-- A lock holds while its node lives, and also after that until another takes it.
CREATE TABLE locks (
    name  TEXT PRIMARY KEY,
    node  TEXT NOT NULL,
    epoch BIGINT NOT NULL
);
CREATE INDEX locks_by_node ON locks (node);
CREATE SEQUENCE epochs;
