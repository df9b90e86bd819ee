-- The platform's ids of posts whose text is no row of `messages`: replies to commands, digests, councils.
CREATE TABLE sent (
    room  TEXT NOT NULL,
    place TEXT NOT NULL,                    -- the room again, or the thread that a council sat in
    post  TEXT NOT NULL,
    link  TEXT,
    key   TEXT NOT NULL,                    -- names what was posted; a long text has several posts
    time  TEXT NOT NULL,
    PRIMARY KEY (place, post)
) WITHOUT ROWID;
CREATE INDEX sent_by_key ON sent (room, key);

-- For a stored notice: the post that it answers, if that is not stored, and the key under which it is told once.
CREATE TABLE notice_addresses (
    message INTEGER PRIMARY KEY REFERENCES messages,
    post    TEXT,
    link    TEXT,
    key     TEXT
);
CREATE INDEX notices_by_key ON notice_addresses (key);

-- For a day after `forget`, so that what the person wrote before it is not stored when it is read later.
CREATE TABLE forgotten (
    author_hash TEXT PRIMARY KEY,
    until       TEXT NOT NULL,              -- by the platform's clock
    made        TEXT NOT NULL               -- by ours
) WITHOUT ROWID;

-- Counted before each call, so that one which a kill cuts off counts too.
ALTER TABLE councils ADD COLUMN calls INTEGER NOT NULL DEFAULT 0;
UPDATE councils SET calls = (SELECT total(calls) FROM council_replies WHERE council = councils.id);
