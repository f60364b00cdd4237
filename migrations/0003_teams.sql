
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
