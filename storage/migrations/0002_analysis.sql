-- The result for a run of one dialogue's turns: all of them, or those of one day. Numbers and labels only.
CREATE TABLE analyses (
    dialogue      INTEGER NOT NULL REFERENCES dialogues,
    first_message INTEGER NOT NULL REFERENCES messages,
    last_message  INTEGER NOT NULL REFERENCES messages,
    turns         INTEGER NOT NULL,
    method        INTEGER NOT NULL,         -- analysis.dialogue.METHOD
    model         TEXT NOT NULL,            -- of the embeddings
    result        TEXT NOT NULL,
    PRIMARY KEY (dialogue, first_message, last_message)
);

-- An edit or an erasure takes with it whatever was worked out from the old words.
CREATE TRIGGER outdate_analyses AFTER UPDATE OF text ON messages
BEGIN
    DELETE FROM analyses WHERE dialogue = old.dialogue AND old.id BETWEEN first_message AND last_message;
END;

-- A fingerprint of each imported message. It outlives erasure, so that importing again brings nothing back.
CREATE TABLE imported (
    fingerprint TEXT PRIMARY KEY
) WITHOUT ROWID;
