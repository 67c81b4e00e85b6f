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
