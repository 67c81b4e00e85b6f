-- From format 4 to 5: the history store, summaries, and the full batch log.

-- The version at which a part's file left the mart, or NULL while it is there. A date's parts leave together.
ALTER TABLE parts ADD COLUMN departed INTEGER;

-- A part's file in the history store. It is noted before it is written, so that none is ever unaccounted for.
-- `state` goes from pending to live, and then to obsolete or purged, which are deleted, or to replaced and aside.
CREATE TABLE copies (
    key TEXT NOT NULL,
    cube TEXT NOT NULL,
    date INTEGER NOT NULL,
    part INTEGER, -- while it is live
    state TEXT NOT NULL,
    bytes INTEGER,
    checksum INTEGER,
    derived INTEGER REFERENCES schemas,
    died INTEGER,
    PRIMARY KEY (cube, key)
);
CREATE UNIQUE INDEX copies_by_part ON copies (part);

-- A Parquet file for a month or a year. See query/coverage.h.
CREATE TABLE summaries (
    cube TEXT NOT NULL,
    first_date INTEGER NOT NULL,
    last_date INTEGER NOT NULL,
    file TEXT NOT NULL,
    rows INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    dates JSON NOT NULL,
    holds JSON NOT NULL,
    is_stale INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (cube, first_date)
);

-- The fields that were chosen for a cube's summaries, and those that were passed over.
CREATE TABLE summary_fields (
    cube TEXT NOT NULL,
    id TEXT NOT NULL,
    is_chosen INTEGER NOT NULL,
    PRIMARY KEY (cube, id)
);

-- How far `archive` has come. See Horizons.
CREATE TABLE horizons (
    cube TEXT PRIMARY KEY,
    days INTEGER NOT NULL,
    months INTEGER NOT NULL,
    years INTEGER NOT NULL,
    purged INTEGER NOT NULL
);

-- Restored dates, and the last day on which each is held.
CREATE TABLE restored (cube TEXT NOT NULL, date INTEGER NOT NULL, until INTEGER NOT NULL, PRIMARY KEY (cube, date));

CREATE TRIGGER part_born AFTER INSERT ON parts BEGIN
    UPDATE summaries SET is_stale = 1 WHERE cube = NEW.cube AND NEW.date BETWEEN first_date AND last_date;
END;

-- A purge moves the horizon first, and leaves the summaries as they are.
CREATE TRIGGER part_died AFTER UPDATE OF died ON parts BEGIN
    UPDATE copies SET part = NULL, state = 'replaced', died = NEW.died WHERE part = NEW.id;
    UPDATE summaries SET is_stale = 1 WHERE cube = NEW.cube AND NEW.date BETWEEN first_date AND last_date
        AND NEW.date >= (SELECT purged FROM horizons WHERE cube = NEW.cube);
END;
