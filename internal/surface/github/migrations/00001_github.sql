-- +goose Up
-- The task that an issue or a pull request has started.
CREATE TABLE github_threads (
    thread TEXT PRIMARY KEY,
    task   TEXT NOT NULL
);

-- The commits whose failed checks have continued a task since a person last did.
CREATE TABLE github_fixes (
    task TEXT NOT NULL,
    sha  TEXT NOT NULL,
    PRIMARY KEY (task, sha)
);

-- When a webhook's deliveries were last looked through, in seconds.
CREATE TABLE github_hooks (
    path    TEXT PRIMARY KEY,
    checked BIGINT NOT NULL
);
