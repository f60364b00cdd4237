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
