-- The first release kept only the digest of a repository's rules.
UPDATE repos
SET swept = '{"pulse":{"rules":"' || swept || '","open":0,"latest":null},'
    || '"at":"1970-01-01T00:00:00Z","listed_at":"1970-01-01T00:00:00Z","unsettled":false}'
WHERE swept NOT LIKE '{%';
