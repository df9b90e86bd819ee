-- A council's task, convener, room and start are those of its message, a notice under the convener's name.
-- So a person's words stay in one table, and whatever erases them there takes the council along.
CREATE TABLE councils (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    message     INTEGER NOT NULL UNIQUE REFERENCES messages ON DELETE CASCADE,
    in_chat     INTEGER NOT NULL,           -- 0: convened from the command line or from Python
    settings    TEXT NOT NULL,
    seats       TEXT NOT NULL,              -- node name -> {name, persona, perspective, colour}
    thread      TEXT,                       -- the platform's id for it; '' where none could be had
    ended_at    TEXT,
    stop_reason TEXT,
    report      TEXT,                       -- as mca_report.json
    announced   INTEGER NOT NULL DEFAULT 0  -- the outcome has reached whoever asked
);

-- One member's part in one step, with what all the tries for it cost.
CREATE TABLE council_replies (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    council       INTEGER NOT NULL REFERENCES councils ON DELETE CASCADE,
    round         INTEGER NOT NULL,         -- for a strange loop, its pass
    node          TEXT NOT NULL,
    step          TEXT NOT NULL,
    text          TEXT,                     -- NULL if the member failed
    error         TEXT,
    time          TEXT NOT NULL,
    system        TEXT NOT NULL,
    prompt        TEXT NOT NULL,
    raw           TEXT NOT NULL,
    model         TEXT NOT NULL,
    calls         INTEGER NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    reply_tokens  INTEGER NOT NULL,
    estimated     INTEGER NOT NULL,         -- some of the counts are ours, not the server's
    seconds       REAL NOT NULL,
    posted        INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX council_replies_by_council ON council_replies (council, id);

-- Every reply may repeat the task.
CREATE TRIGGER erase_council AFTER UPDATE OF text ON messages
BEGIN
    DELETE FROM councils WHERE message = old.id;
END;
