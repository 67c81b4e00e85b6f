-- From format 3 to 4: carried rows, corrections that can be undone, and closed dates.

-- The date whose rows a part repeats, on its feed's day off.
ALTER TABLE parts ADD COLUMN carried_from INTEGER;

-- Each date whose rows a batch changed. While `is_kept`, so are the parts that the date had just before.
-- An edition names a state of the date's rows: it is the version that first gave them, so an undo brings an
-- earlier edition back.
CREATE TABLE revisions (
    cube TEXT NOT NULL,
    date INTEGER NOT NULL,
    version INTEGER NOT NULL,
    time INTEGER NOT NULL,
    edition INTEGER NOT NULL,
    former_edition INTEGER NOT NULL,
    was_loaded INTEGER NOT NULL,
    is_kept INTEGER NOT NULL,
    PRIMARY KEY (cube, date, version)
);

-- What an input gave for a date and an undo took out. `rows` is NULL if it gave nothing, and so removed rows.
CREATE TABLE undone (
    cube TEXT NOT NULL,
    date INTEGER NOT NULL,
    feed TEXT NOT NULL,
    input TEXT NOT NULL,
    batch INTEGER NOT NULL, -- the undo
    rows INTEGER,
    digest INTEGER,
    schema INTEGER REFERENCES schemas,
    is_offered INTEGER NOT NULL, -- whether the feed still gives it, as far as is known
    PRIMARY KEY (cube, date, feed, input)
);

CREATE TABLE closings (cube TEXT PRIMARY KEY, through INTEGER NOT NULL);

-- Each cube's last refresh. See run.h.
CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    cube TEXT NOT NULL UNIQUE,
    pid INTEGER NOT NULL,
    started INTEGER NOT NULL,
    finished INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    detail TEXT NOT NULL
);

-- Where each scheduled task stands. See duty.h.
CREATE TABLE duties (
    task TEXT NOT NULL,
    subject TEXT NOT NULL,
    served INTEGER NOT NULL,
    finished INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    follow_up TEXT NOT NULL,
    PRIMARY KEY (task, subject)
);

-- The problems that someone has been told of, or is to be. `sent` has a bit for each channel that took it.
CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    cube TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    first_date INTEGER,
    last_date INTEGER,
    message TEXT NOT NULL,
    sent INTEGER NOT NULL DEFAULT 0,
    tries INTEGER NOT NULL DEFAULT 0,
    tried INTEGER,
    fault TEXT,
    UNIQUE (cube, kind, subject)
);

-- Each table's part of a run of `reconcile`. Times are microseconds. See replica/reconcile/history.h.
CREATE TABLE reconciliations (
    batch INTEGER PRIMARY KEY,
    replica TEXT,
    name TEXT NOT NULL,
    started INTEGER NOT NULL,
    finished INTEGER NOT NULL,
    is_partial INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    summary TEXT NOT NULL,
    rows INTEGER NOT NULL,
    missing INTEGER NOT NULL,
    extra INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    repaired INTEGER NOT NULL
);
CREATE INDEX reconciliations_by_table ON reconciliations (replica, name);
