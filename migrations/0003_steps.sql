-- Stored JSON is rewritten by src/store/upgrade/, at the first start.
INSERT INTO settings (name, value) VALUES ('old_bodies', 1);

-- A finding no longer makes a pull request stuck by itself. Those that were stay so until they are next planned.
UPDATE pulls SET findings = findings | 128 WHERE findings & 121 > 0;

-- The day, in UTC since 1970, on which an ask counts towards its holder's share of the reviews.
ALTER TABLE asks ADD COLUMN counted_on BIGINT;
CREATE INDEX asks_as_share ON asks (holder_id, by_bot, counted_on) WHERE counted_on IS NOT NULL;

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

-- The time zone in each chat account's profile, for people who have been given none.
CREATE TABLE profile_zones (
    account TEXT PRIMARY KEY,
    zone    TEXT NOT NULL
);

-- The latest test of each Stand, by the chat id that was mentioned.
CREATE TABLE stand_tests (
    stand TEXT PRIMARY KEY,
    body  TEXT NOT NULL
);

-- The first release kept only the digest of a repository's rules.
UPDATE repos
SET swept = '{"pulse":{"rules":"' || swept || '","open":0,"latest":null},'
    || '"at":"1970-01-01T00:00:00Z","listed_at":"1970-01-01T00:00:00Z","unsettled":false}'
WHERE swept NOT LIKE '{%';

-- A week's counts are kept by day, in UTC. Those that were kept by the week go to its Monday.
ALTER TABLE overdue_weeks ADD COLUMN day BIGINT NOT NULL DEFAULT 0;
UPDATE overdue_weeks SET day = week;

CREATE TABLE whole_weeks AS SELECT * FROM ping_weeks;
DROP TABLE ping_weeks;
CREATE TABLE ping_weeks (
    repo_id   BIGINT NOT NULL,
    week      BIGINT NOT NULL,
    day       BIGINT NOT NULL,
    holder_id BIGINT NOT NULL,
    notices   BIGINT NOT NULL,
    PRIMARY KEY (repo_id, day, holder_id)
);
INSERT INTO ping_weeks SELECT repo_id, week, week, holder_id, notices FROM whole_weeks;
DROP TABLE whole_weeks;

-- Format 1 kept only the day that somebody would be back. It becomes leave that they have booked.
INSERT INTO preferences (name, body)
SELECT name, '{"leave":[],"digest":null,"no_digest":false}' FROM absences
WHERE name NOT IN (SELECT name FROM preferences);
UPDATE preferences SET body = replace(
    replace(body, '"leave":[', '"leave":[{"from":null,"until":'
        || (SELECT until FROM absences WHERE absences.name = preferences.name) || '},'),
    '},]', '}]')
WHERE name IN (SELECT name FROM absences);
DROP TABLE absences;

-- The last form that a session sent, so that one which comes twice is acted on once.
ALTER TABLE sessions ADD COLUMN form TEXT NOT NULL DEFAULT '';
ALTER TABLE sessions ADD COLUMN form_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN form_answer TEXT;

-- Who is in each GitHub team that the roster names. A team is organization/slug.
CREATE TABLE team_members (
    team         TEXT NOT NULL,
    user_id      BIGINT NOT NULL,
    folded_login TEXT NOT NULL,
    PRIMARY KEY (team, user_id)
);

-- Whose pull request each is. It outlasts the pull request's own row, for Insights.
CREATE TABLE pull_teams (
    repo_id     BIGINT NOT NULL,
    number      BIGINT NOT NULL,
    folded_team TEXT NOT NULL,
    at          BIGINT NOT NULL,
    PRIMARY KEY (repo_id, number, folded_team)
);
CREATE INDEX pull_teams_by_team ON pull_teams (folded_team, repo_id, number);

-- A pull request's card in a team's room. Without a notice, it has yet to be sent.
CREATE TABLE cards (
    repo_id   BIGINT NOT NULL,
    number    BIGINT NOT NULL,
    lane      TEXT NOT NULL,
    due_at    BIGINT NOT NULL,
    notice_id TEXT REFERENCES notices (id) ON DELETE SET NULL,
    PRIMARY KEY (repo_id, number, lane),
    FOREIGN KEY (repo_id, number) REFERENCES pulls (repo_id, number) ON DELETE CASCADE
);
CREATE INDEX cards_by_notice ON cards (notice_id, lane, due_at);

-- Each review that was given, or was let go when it was past due.
CREATE TABLE review_turns (
    ask_id    TEXT PRIMARY KEY,
    repo_id   BIGINT NOT NULL,
    number    BIGINT NOT NULL,
    holder_id BIGINT NOT NULL,
    ended_at  BIGINT NOT NULL,
    given     BIGINT NOT NULL,
    in_time   BIGINT NOT NULL
);
CREATE INDEX review_turns_by_age ON review_turns (ended_at);

-- What the writer's clock said when it timed the job. A time in the future shows up a clock that was ahead.
ALTER TABLE jobs ADD COLUMN set_at BIGINT NOT NULL DEFAULT 0;

-- Accounts that have the App installed, and none of whose repositories `allow` lists.
CREATE TABLE left_out (
    installation BIGINT PRIMARY KEY,
    account      TEXT NOT NULL,
    seen_at      BIGINT NOT NULL
);

-- What people have said of a pull request as a whole. A remark is now a comment on GitHub.
ALTER TABLE remarks RENAME TO instructions;
DROP INDEX remarks_by_pull;
CREATE INDEX instructions_by_pull ON instructions (repo_id, number);

-- A discussion that waits for an owner's ruling.
ALTER TABLE discussions ADD COLUMN tied BIGINT NOT NULL DEFAULT 0;
UPDATE discussions SET tied = 1 WHERE body LIKE '%"tie_break":"%';

-- The repositories that a notice's alerts or digest name, for when one of them turns private.
CREATE TABLE notice_repos (
    notice_id   TEXT NOT NULL REFERENCES notices (id) ON DELETE CASCADE,
    folded_name TEXT NOT NULL,
    PRIMARY KEY (notice_id, folded_name)
);
CREATE INDEX notice_repos_by_name ON notice_repos (folded_name);
