-- From format 1 to 2: passwords, sessions, the directory and the audit trail.

-- Names are matched by `folded`. It is not unique, since format 1 allowed names that differ only in case.
ALTER TABLE users ADD COLUMN folded TEXT;
UPDATE users SET folded = fold(name);
CREATE INDEX users_by_folded ON users (folded);
-- Argon2id, in its encoded form.
ALTER TABLE users ADD COLUMN password TEXT;
-- Only for a user from the directory: the name and the time of their last sign-in, and their entry's id.
ALTER TABLE users ADD COLUMN login TEXT;
ALTER TABLE users ADD COLUMN signed_in INTEGER;
ALTER TABLE users ADD COLUMN entry TEXT;

ALTER TABLE tokens RENAME TO old_tokens;
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash TEXT NOT NULL UNIQUE,
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    label TEXT,
    created INTEGER NOT NULL DEFAULT (unixepoch())
);
CREATE INDEX tokens_by_user ON tokens (user);
INSERT INTO tokens (hash, user, created) SELECT hash, user, created FROM old_tokens ORDER BY rowid;
DROP TABLE old_tokens;

CREATE TABLE sessions (
    hash TEXT PRIMARY KEY,
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    started INTEGER NOT NULL DEFAULT (unixepoch()),
    seen INTEGER NOT NULL DEFAULT (unixepoch())
);
CREATE INDEX sessions_by_user ON sessions (user);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL DEFAULT (unixepoch()),
    user TEXT,
    action TEXT NOT NULL,
    client TEXT,
    cube TEXT,
    detail JSON
);

-- The rights in the model that was last served, by which the next one's changes are noticed.
CREATE TABLE served_rights (rights JSON NOT NULL);
INSERT INTO served_rights VALUES ('{}');
