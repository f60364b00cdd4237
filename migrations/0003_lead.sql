-- Stored JSON is rewritten by src/store/upgrade/, at the first start.
INSERT INTO settings (name, value) VALUES ('old_bodies', 1);

-- A finding no longer makes a pull request stuck by itself. Those that were stay so until they are next planned.
UPDATE pulls SET findings = findings | 128 WHERE findings & 121 > 0;

-- The day, in UTC since 1970, on which an ask counts towards its holder's share of the reviews.
ALTER TABLE asks ADD COLUMN counted_on BIGINT;
CREATE INDEX asks_as_share ON asks (holder_id, by_bot, counted_on) WHERE counted_on IS NOT NULL;
