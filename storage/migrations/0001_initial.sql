-- Times are ISO 8601 in UTC with microseconds, so that they sort as text.

CREATE TABLE rooms (
    id       TEXT PRIMARY KEY,              -- 'terminal', or 'PLATFORM:ID'
    name     TEXT NOT NULL,
    enabled  INTEGER NOT NULL DEFAULT 0,
    paused   INTEGER NOT NULL DEFAULT 0,
    muted    TEXT NOT NULL DEFAULT '[]',
    settings TEXT NOT NULL DEFAULT '{}'     -- only what differs from the config
);

CREATE TABLE dialogues (
    id         INTEGER PRIMARY KEY,
    room       TEXT NOT NULL REFERENCES rooms,
    seed       INTEGER NOT NULL,
    started_at TEXT NOT NULL,
    ended_at   TEXT,
    state      TEXT NOT NULL DEFAULT '{}'   -- budget and bodies, rewritten with each turn
);
CREATE INDEX dialogues_by_room ON dialogues (room, id);
CREATE UNIQUE INDEX one_open_dialogue ON dialogues (room) WHERE ended_at IS NULL;

-- The only place that holds a person's words. Erasing empties the row and keeps its id.
CREATE TABLE messages (
    id             INTEGER PRIMARY KEY,
    room           TEXT NOT NULL REFERENCES rooms,
    dialogue       INTEGER REFERENCES dialogues,
    kind           TEXT NOT NULL CHECK (kind IN ('persona', 'human', 'injection', 'notice')),
    speaker        TEXT NOT NULL,
    text           TEXT NOT NULL,
    time           TEXT NOT NULL,
    turn           INTEGER,                 -- counted from 1 in each dialogue; only for turns
    author         TEXT,                    -- 'PLATFORM:ID' of the person
    target         TEXT,                    -- the one persona an injection is for
    reply_to       INTEGER REFERENCES messages,
    topic_interest REAL,
    tone           REAL,
    erased         INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX messages_by_dialogue ON messages (dialogue, id);
CREATE INDEX messages_by_time ON messages (room, time);
CREATE INDEX messages_by_author ON messages (author) WHERE author IS NOT NULL;

CREATE TABLE embeddings (
    message INTEGER PRIMARY KEY REFERENCES messages,
    model   TEXT NOT NULL,
    vector  BLOB NOT NULL                   -- little-endian float32
);

-- How a persona's turn was made.
CREATE TABLE generations (
    message       INTEGER PRIMARY KEY REFERENCES messages,
    raw           TEXT NOT NULL,
    backend       TEXT NOT NULL,
    model         TEXT NOT NULL,
    sampling      TEXT NOT NULL,
    prompt_tokens INTEGER,
    reply_tokens  INTEGER,
    estimated     INTEGER NOT NULL,         -- the counts are ours, since we stopped the stream early
    seconds       REAL NOT NULL,
    attempts      INTEGER NOT NULL,
    prompt        TEXT NOT NULL,            -- references, not text: see prompts.py
    prompt_hash   TEXT NOT NULL,
    bodies        TEXT NOT NULL,
    why           TEXT NOT NULL
);

-- Our own wording in prompts (instructions, persona voices), each text once.
CREATE TABLE wordings (
    id   INTEGER PRIMARY KEY,
    text TEXT NOT NULL UNIQUE
);

-- What a model wrote about a dialogue up to the message `through`. Ids are never reused.
CREATE TABLE notes (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    through  INTEGER NOT NULL REFERENCES messages,
    persona  TEXT,                          -- whose journal entry it is; NULL for the rolling summary
    text     TEXT NOT NULL,
    time     TEXT NOT NULL
);
CREATE INDEX notes_by_dialogue ON notes (dialogue, through);

-- Journal entries still to be written.
CREATE TABLE journals_due (
    dialogue INTEGER NOT NULL REFERENCES dialogues,
    persona  TEXT NOT NULL,
    PRIMARY KEY (dialogue, persona)
);

-- Answers still owed. A row goes in the transaction that stores the answer.
CREATE TABLE requests (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    message INTEGER NOT NULL REFERENCES messages,
    persona TEXT                            -- NULL: whoever fits
);

-- Stored, and not yet known to have reached the room.
CREATE TABLE outbox (
    message INTEGER PRIMARY KEY REFERENCES messages
);

-- A message's ids on the platform; a long one has several.
CREATE TABLE posts (
    room    TEXT NOT NULL REFERENCES rooms,
    post    TEXT NOT NULL,
    message INTEGER NOT NULL REFERENCES messages,
    link    TEXT,
    PRIMARY KEY (room, post)
);
CREATE INDEX posts_by_message ON posts (message);

CREATE TABLE digests (
    room TEXT NOT NULL REFERENCES rooms,
    date TEXT NOT NULL,                     -- in the room's time zone
    done INTEGER NOT NULL,                  -- 0: posting began, and may or may not have got through
    PRIMARY KEY (room, date)
);

CREATE TABLE opt_outs (
    author TEXT PRIMARY KEY
);

-- What a platform's adapter must remember: cursors, the ids of roles and webhooks.
CREATE TABLE platform_state (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
