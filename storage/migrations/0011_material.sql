-- What people gave Circle to work with (a file, a brief, a queued question, a council's task, a line that was
-- overheard) was a notice, and becomes a kind of its own. SQLite changes a CHECK only with its column, so what
-- names that column is dropped, and made again as it was.
DROP TRIGGER link_reply;
DROP TRIGGER link_note;
DROP VIEW sources_of_notes;

ALTER TABLE messages RENAME COLUMN kind TO old_kind;
ALTER TABLE messages ADD COLUMN kind TEXT NOT NULL DEFAULT 'notice'
    CHECK (kind IN ('persona', 'human', 'injection', 'material', 'notice'));
UPDATE messages SET kind = iif(old_kind = 'notice' AND (source NOT NULL OR author NOT NULL), 'material', old_kind);
ALTER TABLE messages DROP COLUMN old_kind;

CREATE TRIGGER link_reply AFTER INSERT ON messages
WHEN new.reply_to NOT NULL AND (new.kind = 'persona' OR new.source NOT NULL)
BEGIN
    INSERT INTO links VALUES (new.reply_to, new.id, 1);
END;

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

-- A dialogue's state names its two questions by their ids. Format 5 had neither: its opening was the subject.
UPDATE dialogues SET state = json_set(state, '$.framed', json_extract(state, '$.debate.question'))
WHERE json_extract(state, '$.debate.question') NOT NULL;
UPDATE dialogues SET state = json_set(
    state, '$.raised', (SELECT min(id) FROM messages WHERE dialogue = dialogues.id AND turn = 1 AND NOT erased)
)
WHERE ended_at IS NULL AND json_type(state, '$.raised') IS NULL;
