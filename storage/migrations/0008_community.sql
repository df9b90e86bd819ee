-- People's words that are no turn are notices with a source, so that whatever erases messages reaches them.
-- What came with a message (a file, a forward) has that message as its reply_to, and is erased with it.
ALTER TABLE messages ADD COLUMN source TEXT;
CREATE INDEX parts_by_message ON messages (reply_to) WHERE source IS NOT NULL;
CREATE INDEX messages_by_source ON messages (source, room) WHERE source IS NOT NULL AND erased = 0;

CREATE TABLE pictures (
    message INTEGER PRIMARY KEY REFERENCES messages,
    jpeg    BLOB NOT NULL
);

-- What a council was shown besides its task. Every prompt of it repeats that, so it goes as its task does.
CREATE TABLE council_context (
    message INTEGER NOT NULL REFERENCES messages,
    council INTEGER NOT NULL REFERENCES councils ON DELETE CASCADE,
    PRIMARY KEY (message, council)
) WITHOUT ROWID;
CREATE INDEX context_by_council ON council_context (council);

CREATE TRIGGER erase_context AFTER UPDATE OF text ON messages
BEGIN
    DELETE FROM pictures WHERE message = old.id;
    DELETE FROM councils WHERE id IN (SELECT council FROM council_context WHERE message = old.id);
END;

ALTER TABLE rooms ADD COLUMN community TEXT;                  -- the Discord server; NULL: the room itself
ALTER TABLE rooms ADD COLUMN setup TEXT NOT NULL DEFAULT '{}';  -- cast, brief, roles and schedule
ALTER TABLE rooms ADD COLUMN parent TEXT;                     -- of a thread
ALTER TABLE rooms ADD COLUMN own TEXT NOT NULL DEFAULT '{}';    -- where a thread differs from its parent
CREATE INDEX threads_by_parent ON rooms (parent) WHERE parent IS NOT NULL;

-- Those that moderators added in chat.
CREATE TABLE personas (
    community TEXT NOT NULL,
    name      TEXT NOT NULL,
    persona   TEXT NOT NULL,
    PRIMARY KEY (community, name)
);

CREATE TABLE votes (
    dialogue INTEGER PRIMARY KEY REFERENCES dialogues ON DELETE CASCADE,
    totals   TEXT NOT NULL,
    post     TEXT,
    closes   TEXT,
    finished INTEGER NOT NULL
);
