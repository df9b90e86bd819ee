-- Who holds which point on a question. It has ids and personas' names only: the points' words are notes.
CREATE TABLE ledgers (
    question INTEGER PRIMARY KEY REFERENCES messages,
    entries  TEXT NOT NULL
);

ALTER TABLE notes ADD COLUMN question INTEGER REFERENCES ledgers ON DELETE CASCADE;
CREATE INDEX notes_by_question ON notes (question) WHERE question IS NOT NULL;

-- What a ledger was made from (the question, a document, a brief), and the summaries that were made from it.
CREATE TABLE ledger_messages (
    message  INTEGER NOT NULL REFERENCES messages,
    question INTEGER NOT NULL REFERENCES ledgers ON DELETE CASCADE,
    role     TEXT NOT NULL CHECK (role IN ('source', 'summary')),
    PRIMARY KEY (message, question)
) WITHOUT ROWID;
CREATE INDEX messages_by_ledger ON ledger_messages (question);

CREATE TRIGGER erase_ledger AFTER UPDATE OF text ON messages
BEGIN
    DELETE FROM ledgers
    WHERE question IN (SELECT question FROM ledger_messages WHERE message = old.id AND role = 'source');
END;

-- Format 8 kept a debate's two answers and its sides in the dialogue's state, and had no points.
INSERT INTO ledgers
SELECT messages.id, json_object(
    'kind', iif(json_array_length(state, '$.debate.answers') = 2, 'motion', 'plain'),
    'answers', json(json_extract(state, '$.debate.answers')),
    'sides', json(iif(json_array_length(state, '$.debate.answers') = 2, json_extract(state, '$.debate.sides'), '{}')),
    'turns', json_extract(state, '$.debate.turns')
)
FROM dialogues JOIN messages ON messages.id = json_extract(state, '$.debate.question')
WHERE NOT erased AND NOT EXISTS (
    SELECT 1 FROM json_each(state, '$.debate.answers') WHERE value NOT IN (SELECT id FROM notes)
);
INSERT INTO ledger_messages SELECT question, question, 'source' FROM ledgers;
UPDATE notes SET question = held.question
FROM (SELECT question, value FROM ledgers, json_each(entries, '$.answers')) AS held WHERE notes.id = held.value;
