-- Tokens read and written for a room, in every call to a model. The daily budget is checked against this.
CREATE TABLE token_use (
    date   TEXT NOT NULL,                   -- in the config's time zone
    room   TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    PRIMARY KEY (date, room)
) WITHOUT ROWID;

-- Finds a persona's latest entry without passing every dialogue in which it wrote none.
ALTER TABLE notes ADD COLUMN room TEXT;
UPDATE notes SET room = (SELECT room FROM dialogues WHERE id = dialogue);
CREATE INDEX journals_by_room ON notes (room, persona, dialogue) WHERE persona IS NOT NULL;
CREATE TRIGGER place_note AFTER INSERT ON notes
BEGIN
    UPDATE notes SET room = (SELECT room FROM dialogues WHERE id = new.dialogue) WHERE id = new.id;
END;
