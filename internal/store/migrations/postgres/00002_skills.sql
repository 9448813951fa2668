CREATE TABLE skill_log (
    seq  BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    root TEXT NOT NULL,
    name TEXT NOT NULL,
    data BYTEA NOT NULL
);
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'the log only grows'; END $$;
CREATE TRIGGER skill_log_is_kept BEFORE UPDATE OR DELETE ON skill_log EXECUTE FUNCTION refuse_change();

CREATE TABLE skill_pending (
    seq BIGINT PRIMARY KEY REFERENCES skill_log
);
