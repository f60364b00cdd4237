-- The pull request or request that an alert is about. While that is open, the alert is not raised again.
ALTER TABLE alerts ADD COLUMN repo_id BIGINT;
ALTER TABLE alerts ADD COLUMN number BIGINT;

-- Each alert in a notice that can come to an end: with its subject, or when the lasting alert with this digest heals.
CREATE TABLE notice_alerts (
    notice_id TEXT NOT NULL REFERENCES notices (id) ON DELETE CASCADE,
    place     BIGINT NOT NULL, -- in the notice's list
    repo_id   BIGINT,
    number    BIGINT,
    lasting   TEXT,
    ending    TEXT,
    PRIMARY KEY (notice_id, place)
);
CREATE INDEX notice_alerts_by_subject ON notice_alerts (repo_id, number);
CREATE INDEX notice_alerts_by_lasting ON notice_alerts (lasting);

-- A Stand's message that may still be edited. It is kept for seconds, and with no words but a command's.
CREATE TABLE unsettled (
    message    TEXT PRIMARY KEY,
    arrival    TEXT NOT NULL, -- begins with the time
    changed_at BIGINT NOT NULL,
    body       TEXT NOT NULL
);

-- The chat ids of Stands that have let a due time pass, and have given no deliberate sign since.
CREATE TABLE silent_stands (
    stand TEXT PRIMARY KEY
);

-- The latest test of each Stand, by the chat id that was mentioned.
CREATE TABLE stand_tests (
    stand TEXT PRIMARY KEY,
    body  TEXT NOT NULL
);
