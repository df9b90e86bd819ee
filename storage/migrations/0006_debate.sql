-- A note with a side is one of the two answers to a question that is being debated: 0 or 1.
ALTER TABLE notes ADD COLUMN side INTEGER;
