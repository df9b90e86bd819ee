-- What each message and note was made from. Erasing follows these, and nothing else. They hold no words, and
-- outlast both their ends, so that one erasure does not hide from the next where words have gone.
CREATE TABLE links (
    source INTEGER NOT NULL,                -- a message's id, or a note's with a minus sign
    made   INTEGER NOT NULL,                -- the same
    bound  INTEGER NOT NULL,                -- 1: it goes with its source. 0: it was only shown it
    PRIMARY KEY (source, made, bound)
) WITHOUT ROWID;
CREATE INDEX links_by_made ON links (made);

-- The messages that a post in `sent` was made from. It is read back only while these rows stand.
CREATE TABLE sent_sources (
    room    TEXT NOT NULL,
    key     TEXT NOT NULL,
    message INTEGER NOT NULL REFERENCES messages,
    PRIMARY KEY (room, key, message)
) WITHOUT ROWID;
CREATE INDEX sent_by_source ON sent_sources (message);

ALTER TABLE personas ADD COLUMN author TEXT;                    -- who added it

-- An answer goes with its question, and a file or a forward with the message that brought it.
CREATE TRIGGER link_reply AFTER INSERT ON messages
WHEN new.reply_to NOT NULL AND (new.kind = 'persona' OR new.source NOT NULL)
BEGIN
    INSERT INTO links VALUES (new.reply_to, new.id, 1);
END;

CREATE VIEW summaries AS SELECT id, dialogue, through FROM notes WHERE persona IS NULL AND side IS NULL;

-- A ledger's note goes with its question, a summary with what it folds, and a journal entry with its
-- writer's turns.
CREATE VIEW sources_of_notes (note, source, bound) AS
SELECT id, question, 1 FROM notes WHERE question NOT NULL
UNION ALL
SELECT notes.id, messages.id, kind = 'persona' AND speaker = persona
FROM notes JOIN messages ON messages.dialogue = notes.dialogue AND messages.id <= through
WHERE persona NOT NULL AND kind IN ('persona', 'human')
UNION ALL
SELECT own.id, messages.id, 1
FROM summaries AS own JOIN messages ON messages.dialogue = own.dialogue AND messages.id <= own.through
AND messages.id > (
    SELECT coalesce(max(through), 0) FROM summaries WHERE dialogue = own.dialogue AND through < own.through
)
WHERE kind IN ('persona', 'human')
UNION ALL
SELECT own.id, -earlier.id, 1
FROM summaries AS own JOIN summaries AS earlier ON earlier.id = (
    SELECT id FROM summaries WHERE dialogue = own.dialogue AND through < own.through ORDER BY through DESC
);

CREATE TRIGGER link_note AFTER INSERT ON notes
BEGIN
    INSERT OR IGNORE INTO links SELECT source, -note, bound FROM sources_of_notes WHERE note = new.id;
END;

-- The rest gives links to what is stored already.
INSERT OR IGNORE INTO links SELECT source, -note, bound FROM sources_of_notes;

INSERT OR IGNORE INTO links
SELECT reply_to, id, 1 FROM messages WHERE reply_to NOT NULL AND (kind = 'persona' OR source NOT NULL);

INSERT OR IGNORE INTO links
SELECT iif(json_extract(part.value, '$[0]') = 'note', -reference.value, reference.value), message, 0
FROM generations
CROSS JOIN json_each(generations.prompt) AS half
CROSS JOIN json_each(half.value) AS part
CROSS JOIN json_each(iif(part.type = 'array', part.value, '[]'), '$[1]') AS reference
WHERE reference.value;

INSERT OR IGNORE INTO links SELECT iif(kind = 'note', -source, source), message, 0 FROM borrowings;

-- A turn of the circle's own answered its ledger's question, or else what a person had said last.
INSERT OR IGNORE INTO links
SELECT asked, id, 1 FROM (
    SELECT id, coalesce(
        iif(json_extract(why, '$.job') NOT NULL, json_extract(why, '$.question'), NULL),
        (SELECT id FROM messages WHERE dialogue = turn.dialogue AND id < turn.id AND kind = 'human' ORDER BY id DESC)
    ) AS asked
    FROM generations JOIN messages AS turn ON id = message WHERE reply_to IS NULL
) WHERE asked NOT NULL;

INSERT OR IGNORE INTO links
SELECT iif(role = 'source', message, -notes.id), iif(role = 'source', -notes.id, message), role = 'summary'
FROM ledger_messages JOIN notes USING (question);

INSERT OR IGNORE INTO links
SELECT through, -id, 1 FROM notes WHERE question NOT NULL AND through != question
UNION ALL SELECT -id, through, 1 FROM notes WHERE question NOT NULL AND through != question;

-- The two answers to an earlier question of a dialogue have no ledger, and do not say which question it was.
INSERT OR IGNORE INTO links
SELECT messages.id, -notes.id, 1 FROM notes JOIN messages ON messages.dialogue = notes.dialogue AND messages.id <= through
WHERE side NOT NULL AND question IS NULL AND kind IN ('human', 'injection');

-- A copy of one of Circle's posts may quote what was said in the month before, there or for its digests.
INSERT OR IGNORE INTO links
SELECT said.id, copy.id, 0
FROM messages AS copy
JOIN rooms ON copy.room IN (rooms.id, rooms.parent, json_extract(rooms.settings, '$.digest_room'))
    OR rooms.id = (SELECT parent FROM rooms WHERE id = copy.room)
JOIN messages AS said ON said.room = rooms.id AND said.id < copy.id AND said.time > date(copy.time, '-32 days')
WHERE copy.source = 'ours' AND NOT copy.erased AND NOT said.erased;

INSERT OR IGNORE INTO links
SELECT asked.id, queued.id, 1
FROM messages AS queued JOIN messages AS asked ON asked.author = queued.author AND asked.text = queued.text
WHERE queued.source = 'asked' AND asked.turn = 1;

-- A thread's title is a person's words, so it is kept as a message alone, and goes with the opening post.
INSERT OR IGNORE INTO links
SELECT opening.message, title.message, 1
FROM posts AS title JOIN rooms ON rooms.id = title.room
JOIN posts AS opening ON opening.room IN (rooms.id, rooms.parent) AND opening.post = substr(rooms.id, 9)
WHERE title.post LIKE 'title %';
UPDATE OR REPLACE posts SET post = 'title' WHERE post LIKE 'title %';
UPDATE rooms
SET name = coalesce((SELECT name FROM rooms AS above WHERE id = rooms.parent), '#channel') || ', thread ' || substr(id, -4)
WHERE parent NOT NULL AND id LIKE 'discord:%';

DROP TABLE borrowings;
DROP TRIGGER erase_ledger;
DROP TABLE ledger_messages;
DROP TRIGGER erase_context;

CREATE TRIGGER outdate_message AFTER UPDATE OF text ON messages
BEGIN
    DELETE FROM pictures WHERE message = old.id;
    DELETE FROM embeddings WHERE message = old.id;
    DELETE FROM ledgers WHERE question = old.id;
    DELETE FROM sent_sources WHERE (room, key) IN (SELECT room, key FROM sent_sources WHERE message = old.id);
END;

-- Briefs that were replaced or switched off, and the queue's copies of questions that have been erased.
UPDATE messages SET text = '', speaker = '', author = NULL, erased = 1
WHERE NOT erased AND (
    (source = 'brief' AND id NOT IN (SELECT coalesce(json_extract(setup, '$.brief'), 0) FROM rooms))
    OR (source = 'asked' AND id NOT IN (SELECT made FROM links))
);
INSERT OR IGNORE INTO sweeps_due (place) SELECT column1 FROM (VALUES ('logs'), ('pages')) WHERE changes();
