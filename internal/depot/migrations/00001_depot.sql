-- +goose Up
CREATE TABLE folders (
    name    TEXT PRIMARY KEY,
    version TEXT NOT NULL -- made up anew by each change
);

CREATE TABLE files (
    folder   TEXT NOT NULL REFERENCES folders ON DELETE CASCADE,
    path     BLOB NOT NULL,
    version  TEXT NOT NULL,   -- of the change that wrote it
    mode     BIGINT NOT NULL, -- 0 for a folder
    modified BIGINT NOT NULL, -- nanoseconds since 1970
    data     BLOB NOT NULL,
    object   TEXT NOT NULL,   -- the digest of a large file, which lies in the bucket and has no data
    PRIMARY KEY (folder, path)
);
