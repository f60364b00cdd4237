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
