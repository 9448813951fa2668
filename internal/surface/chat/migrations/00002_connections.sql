-- +goose Up
-- How each service stands with the process that listens to it, for the other replicas of a cluster.
CREATE TABLE chat_connections (service TEXT PRIMARY KEY, status TEXT NOT NULL);
