-- A dump of a catalog that was written in format 1, with two users and a token for each.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
CREATE TABLE columns (id INTEGER PRIMARY KEY, cube TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (cube, name));
CREATE TABLE cube_files (cube TEXT NOT NULL, file TEXT NOT NULL, born INTEGER NOT NULL, died INTEGER);
CREATE TABLE cubes (name TEXT PRIMARY KEY, date_column TEXT NOT NULL);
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
CREATE TABLE manifests (cube TEXT NOT NULL, manifest TEXT NOT NULL, born INTEGER NOT NULL, died INTEGER);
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
CREATE TABLE problems (
    cube TEXT NOT NULL,
    outcome TEXT NOT NULL,
    first_date INTEGER,
    last_date INTEGER,
    message TEXT NOT NULL,
    hint TEXT
);
CREATE TABLE schemas (id INTEGER PRIMARY KEY, columns JSON NOT NULL UNIQUE);
CREATE TABLE state (version INTEGER NOT NULL);
INSERT INTO "state" VALUES(0);
CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    created INTEGER NOT NULL DEFAULT (unixepoch())
);
INSERT INTO "tokens" VALUES('7ca62471e3e0a77de4c8b349b25ae1d04fd9e0efc6c25f35cd2b95c46f13a39f','Ann',1798752057);
INSERT INTO "tokens" VALUES('e1433dc9d8c0dc652606d53638c21b034b9bb1857bd1098b17b83f9d127b6c16','ann',1798752058);
CREATE TABLE users (
    name TEXT PRIMARY KEY,
    roles JSON NOT NULL,
    attributes JSON NOT NULL,
    created INTEGER NOT NULL DEFAULT (unixepoch())
);
INSERT INTO "users" VALUES('Ann','["admin"]','{}',1798752057);
INSERT INTO "users" VALUES('ann','["admin"]','{}',1798752057);
CREATE INDEX parts_by_date ON parts (cube, date);
DELETE FROM "sqlite_sequence";
COMMIT;
