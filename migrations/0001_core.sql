-- One schema for SQLite and PostgreSQL. Times are milliseconds since 1970, flags are 0 or 1.
-- Columns are what queries need; the rest of a row is JSON.

-- All work that is due, now or later. See src/store/jobs.rs.
CREATE TABLE jobs (
    key        TEXT PRIMARY KEY,
    queue      BIGINT NOT NULL,
    run_at     BIGINT NOT NULL,
    not_before BIGINT NOT NULL, -- the end of a lease or of a pause; no mark moves run_at before it
    marks      BIGINT NOT NULL,
    hint       TEXT,
    hint_mark  BIGINT NOT NULL, -- what marks was when the hint was last given
    token      TEXT,
    failures   BIGINT NOT NULL
);
CREATE INDEX jobs_due ON jobs (queue, run_at);

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);
INSERT INTO settings (name, value) VALUES ('version', 0), ('requests', 0);

CREATE TABLE leader (
    id  BIGINT PRIMARY KEY,
    url TEXT NOT NULL
);

CREATE TABLE downtimes (
    started_at BIGINT PRIMARY KEY,
    ended_at   BIGINT NOT NULL
);

CREATE TABLE repos (
    id           BIGINT PRIMARY KEY,
    folded_name  TEXT NOT NULL,
    installation BIGINT NOT NULL,
    gone         BIGINT NOT NULL,
    body         TEXT NOT NULL,
    seen_at      BIGINT NOT NULL,
    rules        TEXT,          -- null until its first sweep has finished
    backfilled   BIGINT NOT NULL
);
CREATE INDEX repos_by_name ON repos (folded_name);
CREATE INDEX repos_by_installation ON repos (installation);

CREATE TABLE pulls (
    repo_id     BIGINT NOT NULL REFERENCES repos (id),
    number      BIGINT NOT NULL,
    open        BIGINT NOT NULL,
    vacant      BIGINT NOT NULL,
    head        TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    read_at     BIGINT NOT NULL,
    since       BIGINT NOT NULL,
    sort_key    TEXT NOT NULL,
    findings    BIGINT NOT NULL, -- a bit for each kind
    tags        TEXT NOT NULL,
    verdict     TEXT NOT NULL,
    body        TEXT NOT NULL,
    read_error  TEXT,
    published   TEXT,
    PRIMARY KEY (repo_id, number)
);
CREATE INDEX pulls_in_order ON pulls (sort_key, repo_id, findings, tags);
CREATE INDEX pulls_with_findings ON pulls (findings) WHERE findings > 0;
CREATE INDEX pulls_vacant ON pulls (repo_id, number) WHERE vacant = 1;
CREATE INDEX pulls_by_age ON pulls (open, read_at);
CREATE INDEX pulls_by_head ON pulls (repo_id, head);

CREATE TABLE decisions (
    id      TEXT PRIMARY KEY,
    repo_id BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    body    TEXT NOT NULL,
    FOREIGN KEY (repo_id, number) REFERENCES pulls (repo_id, number) ON DELETE CASCADE
);
CREATE INDEX decisions_by_pull ON decisions (repo_id, number, id);

CREATE TABLE requests (
    number     BIGINT PRIMARY KEY,
    sender_id  BIGINT NOT NULL,
    open       BIGINT NOT NULL,
    unowned    BIGINT NOT NULL,
    revision   BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    body       TEXT NOT NULL
);
CREATE INDEX requests_by_sender ON requests (open, sender_id);

-- A request's asks have the repo_id 0.
CREATE TABLE asks (
    id        TEXT PRIMARY KEY,
    repo_id   BIGINT NOT NULL,
    number    BIGINT NOT NULL,
    holder_id BIGINT NOT NULL,
    review    BIGINT NOT NULL,
    open      BIGINT NOT NULL,
    sort_key  TEXT NOT NULL,
    body      TEXT NOT NULL
);
CREATE INDEX asks_by_pull ON asks (repo_id, number);
CREATE INDEX asks_by_holder ON asks (holder_id, open, review);
CREATE INDEX asks_in_order ON asks (sort_key);

CREATE TABLE pings (
    id        TEXT PRIMARY KEY,
    ask_id    TEXT NOT NULL REFERENCES asks (id) ON DELETE CASCADE,
    holder_id BIGINT NOT NULL,
    wanted    BIGINT NOT NULL, -- the planner writes this and body
    body      TEXT NOT NULL,
    done      BIGINT NOT NULL, -- the sender writes this and the rest
    troubled  BIGINT NOT NULL,
    delivery  TEXT NOT NULL
);
CREATE INDEX pings_troubled ON pings (troubled, ask_id) WHERE wanted = 1 AND done = 0 AND troubled = 1;
CREATE INDEX pings_by_ask ON pings (ask_id);
CREATE INDEX pings_pending ON pings (holder_id) WHERE wanted = 1 AND done = 0;

CREATE TABLE responses (
    id     TEXT PRIMARY KEY,
    ask_id TEXT NOT NULL REFERENCES asks (id) ON DELETE CASCADE,
    body   TEXT NOT NULL
);
CREATE INDEX responses_by_ask ON responses (ask_id);

CREATE TABLE notices (
    id         TEXT PRIMARY KEY,
    lane       TEXT NOT NULL,
    room       TEXT NOT NULL,
    message_id TEXT,
    settled    BIGINT NOT NULL,
    stale      BIGINT NOT NULL, -- how often its asks have changed since it was last edited
    created_at BIGINT NOT NULL,
    body       TEXT NOT NULL
);
CREATE INDEX notices_by_message ON notices (message_id);
CREATE INDEX notices_by_lane ON notices (lane, room, created_at);
CREATE INDEX notices_by_age ON notices (created_at);
CREATE INDEX notices_unfinished ON notices (lane) WHERE settled = 0 OR stale > 0;

CREATE TABLE notice_asks (
    notice_id TEXT NOT NULL REFERENCES notices (id) ON DELETE CASCADE,
    ask_id    TEXT NOT NULL REFERENCES asks (id) ON DELETE CASCADE,
    PRIMARY KEY (notice_id, ask_id)
);
CREATE INDEX notice_asks_by_ask ON notice_asks (ask_id);

CREATE TABLE alerts (
    key   TEXT PRIMARY KEY,
    at    BIGINT NOT NULL,
    lasts BIGINT NOT NULL,
    sent  BIGINT NOT NULL,
    body  TEXT NOT NULL
);
CREATE INDEX alerts_unsent ON alerts (at) WHERE sent = 0;
CREATE INDEX alerts_lasting ON alerts (at) WHERE lasts = 1;

-- Messages that carried a caller's words, without those words.
CREATE TABLE relays (
    key        TEXT PRIMARY KEY,
    at         BIGINT NOT NULL,
    message_id TEXT,
    notice     TEXT NOT NULL,
    result     TEXT
);
CREATE INDEX relays_by_message ON relays (message_id);

CREATE TABLE bulletins (
    id   TEXT PRIMARY KEY,
    lane TEXT NOT NULL,
    at   BIGINT NOT NULL,
    body TEXT NOT NULL
);

CREATE TABLE discussions (
    key  TEXT PRIMARY KEY,
    root TEXT NOT NULL,
    at   BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX discussions_by_root ON discussions (root);

CREATE TABLE inbox (
    id       TEXT PRIMARY KEY,
    agent_id BIGINT NOT NULL,
    at       BIGINT NOT NULL,
    body     TEXT NOT NULL
);
CREATE INDEX inbox_by_agent ON inbox (agent_id, at);

CREATE TABLE audit (
    id        TEXT PRIMARY KEY, -- begins with the time
    requested TEXT,
    recipient TEXT,
    via       TEXT,
    outcome   TEXT NOT NULL,
    reason    TEXT,
    body      TEXT NOT NULL
);
CREATE INDEX audit_by_requested ON audit (requested, id);
CREATE INDEX audit_by_recipient ON audit (recipient, id);
CREATE INDEX audit_by_outcome ON audit (outcome, id);
CREATE INDEX audit_by_reason ON audit (reason, id);

CREATE TABLE audit_subjects (
    repo_id  BIGINT NOT NULL,
    number   BIGINT NOT NULL,
    audit_id TEXT NOT NULL REFERENCES audit (id) ON DELETE CASCADE,
    PRIMARY KEY (repo_id, number, audit_id)
);
CREATE INDEX audit_subjects_by_entry ON audit_subjects (audit_id);

-- Chat events that were acted on, so that one delivered twice is obeyed once.
CREATE TABLE heard (
    key TEXT PRIMARY KEY,
    at  BIGINT NOT NULL
);

CREATE TABLE pins (
    folded_login TEXT PRIMARY KEY,
    user_id      BIGINT NOT NULL
);

CREATE TABLE absences (
    name  TEXT PRIMARY KEY,
    until TEXT NOT NULL
);

CREATE TABLE allowlists (
    stand   TEXT PRIMARY KEY,
    allowed BIGINT NOT NULL
);

CREATE TABLE merges (
    repo_id BIGINT NOT NULL REFERENCES repos (id),
    number  BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (repo_id, number)
);
CREATE INDEX merges_by_age ON merges (at);

CREATE TABLE sessions (
    key        TEXT PRIMARY KEY, -- a digest of the cookie
    body       TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE facts (
    id          TEXT PRIMARY KEY,
    subject     TEXT NOT NULL,
    predicate   TEXT NOT NULL,
    object      TEXT NOT NULL,   -- in lower case
    source      TEXT NOT NULL,
    shapes      BIGINT NOT NULL, -- routing reads it
    observed_at BIGINT NOT NULL,
    changed_at  BIGINT NOT NULL,
    expires_at  BIGINT,
    body        TEXT NOT NULL
);
CREATE INDEX facts_by_subject ON facts (subject);
CREATE INDEX facts_by_object ON facts (predicate, object, source, subject, observed_at);
CREATE INDEX facts_by_change ON facts (changed_at);
CREATE INDEX facts_by_expiry ON facts (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX facts_shaping ON facts (changed_at) WHERE shapes = 1;

CREATE TABLE forgotten (
    digest TEXT PRIMARY KEY
);

CREATE TABLE tokens (
    id     TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    body   TEXT NOT NULL
);

CREATE TABLE link_codes (
    user_id    BIGINT PRIMARY KEY,
    digest     TEXT NOT NULL UNIQUE,
    expires_at BIGINT NOT NULL,
    body       TEXT NOT NULL
);
