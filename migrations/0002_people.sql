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
CREATE INDEX pulls_in_order ON pulls (sort_key, repo_id, number, findings);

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

-- An alert for an alert room, or for one operator, is sent apart from the others.
ALTER TABLE alerts ADD COLUMN lane TEXT NOT NULL DEFAULT 'operator';
