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
