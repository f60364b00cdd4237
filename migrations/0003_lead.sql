-- Stored JSON is rewritten by src/store/upgrade/, at the first start.
INSERT INTO settings (name, value) VALUES ('old_bodies', 1);

-- A finding no longer makes a pull request stuck by itself. Those that were stay so until they are next planned.
UPDATE pulls SET findings = findings | 128 WHERE findings & 121 > 0;
