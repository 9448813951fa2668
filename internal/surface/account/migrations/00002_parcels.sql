-- +goose Up
-- What one process of a cluster leaves for another, for a short while. Only the digest of its key is kept.
CREATE TABLE parcels (digest BLOB PRIMARY KEY, json TEXT NOT NULL, expires INTEGER NOT NULL);
CREATE INDEX parcels_by_expiry ON parcels (expires);
