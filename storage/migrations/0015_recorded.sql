-- A host may record or correct a decision days after its message, when that day's digest has gone out.
ALTER TABLE decisions ADD COLUMN recorded_at TEXT NOT NULL DEFAULT '';
UPDATE decisions SET recorded_at = (SELECT time FROM messages WHERE id = number);
