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
