-- +goose Up
-- Each account's latest command that may have been forwarded. The id is in the button that confirms it.
CREATE TABLE chat_doubts (account TEXT PRIMARY KEY, id TEXT NOT NULL, input TEXT NOT NULL);
