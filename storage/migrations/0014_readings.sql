-- What the console shows of a whole dialogue: numbers, labels, and where in its messages each quotation stands.
CREATE TABLE readings (
    dialogue INTEGER NOT NULL REFERENCES dialogues ON DELETE CASCADE,
    part     TEXT NOT NULL,
    basis    TEXT NOT NULL,                 -- its last message, and the method and models that read it
    result   TEXT NOT NULL,
    PRIMARY KEY (dialogue, part)
);

CREATE TRIGGER outdate_readings AFTER UPDATE OF text ON messages
BEGIN
    DELETE FROM readings WHERE dialogue = old.dialogue;
END;
