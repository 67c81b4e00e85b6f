-- The catalog's tables in format 1, to which catalog_N.sql adds.
-- Dates are days since 1970, and times are seconds since then.

CREATE TABLE state (version INTEGER NOT NULL);
INSERT INTO state VALUES (0);

-- The column by which a cube's parts were split into dates.
CREATE TABLE cubes (name TEXT PRIMARY KEY, date_column TEXT NOT NULL);

-- A column's id is its field id in Parquet.
CREATE TABLE columns (id INTEGER PRIMARY KEY, cube TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (cube, name));

CREATE TABLE schemas (id INTEGER PRIMARY KEY, columns JSON NOT NULL UNIQUE);

-- The next three are versioned. See part.h for the columns of the first.
CREATE TABLE parts (
    id INTEGER PRIMARY KEY,
    cube TEXT NOT NULL,
    date INTEGER NOT NULL,
    feed TEXT NOT NULL,
    input TEXT NOT NULL,
    file TEXT NOT NULL,
    rows INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    schema INTEGER NOT NULL REFERENCES schemas,
    lookups JSON NOT NULL,
    born INTEGER NOT NULL,
    died INTEGER
);
CREATE INDEX parts_by_date ON parts (cube, date);

CREATE TABLE manifests (cube TEXT NOT NULL, manifest TEXT NOT NULL, born INTEGER NOT NULL, died INTEGER);

CREATE TABLE cube_files (cube TEXT NOT NULL, file TEXT NOT NULL, born INTEGER NOT NULL, died INTEGER);

-- What the inputs were when they were read. One that the mart does not hold in full has an empty definition.
CREATE TABLE inputs (
    cube TEXT NOT NULL,
    feed TEXT NOT NULL,
    name TEXT NOT NULL,
    stamp TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    definition TEXT NOT NULL,
    schema INTEGER NOT NULL REFERENCES schemas,
    dates TEXT NOT NULL,
    PRIMARY KEY (cube, feed, name)
);

-- The log. Only a batch that was published has a version.
CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    cube TEXT NOT NULL,
    version INTEGER,
    started INTEGER NOT NULL,
    finished INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    first_date INTEGER,
    last_date INTEGER,
    rows INTEGER,
    description TEXT NOT NULL
);

-- What the last refresh could not publish.
CREATE TABLE problems (
    cube TEXT NOT NULL,
    outcome TEXT NOT NULL,
    first_date INTEGER,
    last_date INTEGER,
    message TEXT NOT NULL,
    hint TEXT
);

CREATE TABLE users (
    name TEXT PRIMARY KEY,
    roles JSON NOT NULL,
    attributes JSON NOT NULL,
    created INTEGER NOT NULL DEFAULT (unixepoch())
);

CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    created INTEGER NOT NULL DEFAULT (unixepoch())
);
