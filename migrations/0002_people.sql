-- What the two databases cannot work out from JSON alone is filled in by src/store/upgrade.rs, at the first start.
INSERT INTO settings (name, value) VALUES ('unfilled', 1);

-- Who holds or wrote each pull request, for the board's filters.
CREATE TABLE pull_people (
    repo_id      BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    role         TEXT NOT NULL,
    folded_login TEXT NOT NULL,
    PRIMARY KEY (repo_id, number, role, folded_login),
    FOREIGN KEY (repo_id, number) REFERENCES pulls (repo_id, number) ON DELETE CASCADE
);
CREATE INDEX pull_people_by_login ON pull_people (role, folded_login, repo_id, number);

DROP INDEX pulls_in_order;
ALTER TABLE pulls DROP COLUMN tags;
ALTER TABLE pulls ADD COLUMN folded_title TEXT NOT NULL DEFAULT '';
CREATE INDEX pulls_in_order ON pulls (sort_key, repo_id, number, findings, folded_title);
UPDATE pulls SET verdict = '{"merged":true,' || substr(verdict, 2) WHERE open = 0 AND body LIKE '%"status":"merged"%';

-- The agent that reported a fact, for its quota.
ALTER TABLE facts ADD COLUMN reporter TEXT;
CREATE INDEX facts_by_reporter ON facts (reporter) WHERE reporter IS NOT NULL;

-- It now holds all that sweeps remember of a repository, as JSON.
ALTER TABLE repos RENAME COLUMN rules TO swept;

-- What people have said of a pull request as a whole: park, mute, take and reassign.
CREATE TABLE remarks (
    id      TEXT PRIMARY KEY,
    repo_id BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    body    TEXT NOT NULL,
    FOREIGN KEY (repo_id, number) REFERENCES pulls (repo_id, number) ON DELETE CASCADE
);
CREATE INDEX remarks_by_pull ON remarks (repo_id, number);

-- Leave and digests that people have chosen for themselves.
CREATE TABLE preferences (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL
);

-- Bots' pull requests count towards nobody's load.
ALTER TABLE asks ADD COLUMN by_bot BIGINT NOT NULL DEFAULT 0;
CREATE INDEX asks_as_load ON asks (open, review, by_bot, holder_id) WHERE open = 1;

-- An alert for an alert room, or for one operator, is sent apart from the others.
ALTER TABLE alerts ADD COLUMN lane TEXT NOT NULL DEFAULT 'operator';

-- What an account or a repository is or was called. The kind is login, name or repo.
CREATE TABLE aliases (
    kind  TEXT NOT NULL,
    alias TEXT NOT NULL,
    id    BIGINT NOT NULL,
    PRIMARY KEY (kind, alias)
);

-- The operator's corrections of the map, each with what would undo it.
CREATE TABLE corrections (
    id   TEXT PRIMARY KEY, -- begins with the time
    body TEXT NOT NULL
);

-- How long each merged pull request waited, and for whom, in seconds. It names nobody.
CREATE TABLE paces (
    repo_id      BIGINT NOT NULL REFERENCES repos (id),
    number       BIGINT NOT NULL,
    merged_at    BIGINT NOT NULL,
    first_review BIGINT,
    reviewer     BIGINT NOT NULL,
    author       BIGINT NOT NULL,
    merging      BIGINT NOT NULL,
    nobody       BIGINT NOT NULL,
    PRIMARY KEY (repo_id, number)
);
CREATE INDEX paces_by_age ON paces (merged_at);
-- Up to when a repository's merges are in that table.
ALTER TABLE repos ADD COLUMN paced_until BIGINT;

-- The pull requests that became overdue in each week.
CREATE TABLE overdue_weeks (
    week    BIGINT NOT NULL,
    repo_id BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    PRIMARY KEY (week, repo_id, number)
);

-- A notice counts once for each repository that it names, and once under the repo_id 0.
CREATE TABLE ping_weeks (
    repo_id   BIGINT NOT NULL,
    week      BIGINT NOT NULL,
    holder_id BIGINT NOT NULL,
    notices   BIGINT NOT NULL,
    PRIMARY KEY (repo_id, week, holder_id)
);
