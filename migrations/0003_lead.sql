-- Stored JSON is rewritten by src/store/upgrade/, at the first start.
INSERT INTO settings (name, value) VALUES ('old_bodies', 1);
