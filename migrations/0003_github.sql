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
