-- What a turn's prompt took from another dialogue: a recalled message or a journal entry.
-- Erasure follows these to the turns that may repeat the erased words.
CREATE TABLE borrowings (
    kind    TEXT NOT NULL CHECK (kind IN ('message', 'note')),
    source  INTEGER NOT NULL,
    message INTEGER NOT NULL,
    PRIMARY KEY (kind, source, message)
) WITHOUT ROWID;

INSERT OR IGNORE INTO borrowings
SELECT 'message', source.id, turn.id
FROM generations
CROSS JOIN messages AS turn ON turn.id = generations.message
CROSS JOIN json_each(generations.prompt, '$[1]') AS part
CROSS JOIN json_each(CASE WHEN part.type = 'array' THEN part.value ELSE '[0,0]' END, '$[1]') AS reference
CROSS JOIN messages AS source ON source.id = reference.value
WHERE part.value LIKE '["lines"%' AND source.dialogue != turn.dialogue;

INSERT OR IGNORE INTO borrowings
SELECT 'note', json_extract(part.value, '$[1]'), generations.message
FROM generations
CROSS JOIN json_each(generations.prompt, '$[1]') AS part
WHERE part.value LIKE '["note"%';

-- What an erasure still has to do outside its transaction. A crash leaves the row, and the work is done later.
CREATE TABLE sweeps_due (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    place TEXT NOT NULL UNIQUE CHECK (place IN ('logs', 'pages'))
);
INSERT INTO sweeps_due (place) SELECT 'pages' WHERE EXISTS (SELECT 1 FROM messages WHERE erased);

-- For the retention limit. Other queries say NOT erased, and so keep to their own indexes.
CREATE INDEX messages_kept ON messages (time) WHERE erased = 0;
