-- What a model made of a member's line, for one question. Each line is read once. It holds no words.
CREATE TABLE verdicts (
    question INTEGER NOT NULL REFERENCES ledgers ON DELETE CASCADE,
    message  INTEGER NOT NULL REFERENCES messages,
    verdict  TEXT NOT NULL,
    PRIMARY KEY (question, message)
) WITHOUT ROWID;
CREATE INDEX verdicts_by_message ON verdicts (message);

CREATE TRIGGER outdate_verdicts AFTER UPDATE OF text ON messages
BEGIN
    DELETE FROM verdicts WHERE message = old.id;
END;

-- The questions on which a room's talk is heard, from the question's time on.
CREATE TABLE followed (
    question INTEGER PRIMARY KEY REFERENCES messages,
    until    TEXT NOT NULL,
    ended    INTEGER NOT NULL DEFAULT 0     -- the room has been told that it is over
);
