-- A vote no longer needs a debate, and has its question's own options. It holds nobody's words or ballots.
ALTER TABLE votes RENAME TO old_votes;
CREATE TABLE votes (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    question INTEGER NOT NULL REFERENCES messages,
    dialogue INTEGER,                       -- the debate between its two polls; NULL: it has one poll
    options  TEXT NOT NULL,                 -- where each stands in the question; none: yes, no and unsure
    seconds  REAL NOT NULL,                 -- how long its last poll stays open
    posts    TEXT NOT NULL DEFAULT '[]',    -- of its polls so far
    closes   TEXT,                          -- when the open poll does
    totals   TEXT NOT NULL DEFAULT '[]',    -- of each poll that has closed
    moves    TEXT,                          -- from, to and how many, of those who voted both times
    state    TEXT NOT NULL CHECK (state IN ('open', 'counted', 'withdrawn', 'done', 'off')),
    ended_at TEXT
);
CREATE INDEX votes_by_question ON votes (question);

INSERT INTO votes
SELECT old.dialogue, opening.id, old.dialogue, '[]', 90,
    (SELECT json_group_array(post) FROM (
        SELECT post FROM sent WHERE key = 'poll ' || opening.room || ' ' || old.dialogue || ' 0'
        AND json_array_length(totals) > 0
        UNION ALL SELECT old.post WHERE old.post NOT NULL
    )),
    closes, totals, NULL,
    iif(finished, 'done', iif(erased, 'withdrawn', iif(json_array_length(totals) = 2, 'counted', 'open'))),
    (SELECT max(time) FROM messages WHERE dialogue = old.dialogue AND turn NOT NULL)
FROM old_votes AS old
JOIN messages AS opening ON opening.id = (SELECT min(id) FROM messages WHERE dialogue = old.dialogue AND turn = 1);
DROP TABLE old_votes;

-- What hosts have recorded, corrected or withdrawn. The words are messages, so erasing reaches them.
CREATE TABLE decisions (
    number   INTEGER PRIMARY KEY REFERENCES messages,   -- the message that first held it
    words    INTEGER REFERENCES messages,               -- the one that holds it now; NULL: withdrawn
    question INTEGER REFERENCES messages,               -- if the host pointed at one
    edited   INTEGER NOT NULL DEFAULT 0                 -- its words have changed since they were recorded
);
CREATE INDEX decisions_by_words ON decisions (words);

-- People voted on the words as they were.
CREATE TRIGGER outdate_outcomes AFTER UPDATE OF text ON messages
BEGIN
    UPDATE votes SET state = iif(state IN ('done', 'off'), 'off', 'withdrawn'), totals = '[]', moves = NULL
    WHERE question = old.id;
    UPDATE decisions SET edited = 1 WHERE words = old.id;
END;
