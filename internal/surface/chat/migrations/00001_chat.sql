-- +goose Up
-- Accounts and rooms are named SERVICE:ID. Times are in seconds since 1970.
CREATE TABLE chat_accounts (
    id      TEXT PRIMARY KEY,
    service TEXT NOT NULL,
    name    TEXT NOT NULL,
    user_id TEXT NOT NULL,
    room    TEXT NOT NULL, -- its private one
    approve BOOLEAN NOT NULL,
    project TEXT NOT NULL,
    paired  BIGINT NOT NULL
);
CREATE INDEX chat_accounts_by_user ON chat_accounts (user_id);

-- A user has one code at a time, and only its digest is kept.
CREATE TABLE chat_codes (
    user_id TEXT PRIMARY KEY,
    digest  TEXT NOT NULL UNIQUE,
    approve BOOLEAN NOT NULL,
    project TEXT NOT NULL,
    expires BIGINT NOT NULL
);

CREATE TABLE chat_tries (account TEXT NOT NULL, message TEXT NOT NULL, tried BIGINT NOT NULL, PRIMARY KEY (account, message));

CREATE TABLE chat_rooms (id TEXT PRIMARY KEY, rules TEXT NOT NULL);

-- Who has spoken to Belay in which shared room.
CREATE TABLE chat_members (user_id TEXT NOT NULL, room TEXT NOT NULL, PRIMARY KEY (user_id, room));

-- The task that messages go to.
CREATE TABLE chat_threads (slot TEXT PRIMARY KEY, task TEXT NOT NULL, thread TEXT NOT NULL);
CREATE INDEX chat_threads_by_task ON chat_threads (task);

-- What was asked. The id is in the buttons, and text is empty once the request is settled.
CREATE TABLE chat_requests (
    id      TEXT PRIMARY KEY,
    task    TEXT NOT NULL,
    lane    TEXT NOT NULL,
    thread  TEXT NOT NULL,
    request TEXT NOT NULL,
    message TEXT NOT NULL,
    text    TEXT NOT NULL
);
CREATE INDEX chat_requests_by_task ON chat_requests (task, lane);

CREATE TABLE chat_cursors (service TEXT PRIMARY KEY, place TEXT NOT NULL);
