-- +goose Up
-- The names of a row's latest charges, so that one can be repeated if its answer is lost.
ALTER TABLE spending ADD COLUMN charges TEXT NOT NULL DEFAULT '';
