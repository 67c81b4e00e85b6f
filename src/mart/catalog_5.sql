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

-- A summary of purged dates cannot be made again, so it stays as it is.
CREATE TRIGGER part_born AFTER INSERT ON parts BEGIN
    UPDATE summaries SET is_stale = 1 WHERE cube = NEW.cube AND NEW.date BETWEEN first_date AND last_date
        AND first_date >= (SELECT purged FROM horizons WHERE cube = NEW.cube);
END;

CREATE TRIGGER part_died AFTER UPDATE OF died ON parts BEGIN
    UPDATE copies SET part = NULL, state = 'replaced', died = NEW.died WHERE part = NEW.id;
    UPDATE summaries SET is_stale = 1 WHERE cube = NEW.cube AND NEW.date BETWEEN first_date AND last_date
        AND first_date >= (SELECT purged FROM horizons WHERE cube = NEW.cube);
END;

-- The rest of the log. See batch_log.h. A batch that has only begun has the outcome 'running'.
ALTER TABLE batches ADD COLUMN job TEXT NOT NULL DEFAULT 'load';
ALTER TABLE batches ADD COLUMN source_store TEXT;
ALTER TABLE batches ADD COLUMN source_table TEXT;
ALTER TABLE batches ADD COLUMN target_store TEXT;
ALTER TABLE batches ADD COLUMN target_table TEXT;
ALTER TABLE batches ADD COLUMN granularity TEXT;
ALTER TABLE batches ADD COLUMN operation TEXT;
ALTER TABLE batches ADD COLUMN completed INTEGER NOT NULL DEFAULT 1;
ALTER TABLE batches ADD COLUMN error TEXT;
ALTER TABLE batches ADD COLUMN retries INTEGER NOT NULL DEFAULT 0;
-- With `started`, it tells one attempt from another. Never to be signalled.
ALTER TABLE batches ADD COLUMN pid INTEGER NOT NULL DEFAULT 0;
-- It did not complete, and nor has a later batch of the same job and dates.
ALTER TABLE batches ADD COLUMN is_outstanding INTEGER NOT NULL DEFAULT 0;
CREATE INDEX outstanding_batches ON batches (cube, job) WHERE is_outstanding;
CREATE INDEX batches_by_version ON batches (version);

UPDATE batches SET job = CASE WHEN id IN (SELECT batch FROM reconciliations) THEN 'reconcile'
                              WHEN outcome IN ('closed', 'reopened') THEN 'close'
                              WHEN outcome = 'undone' THEN 'undo' ELSE 'load' END,
                   completed = outcome NOT IN ('failed', 'cancelled', 'held', 'waiting'),
                   error = iif(outcome = 'failed', description, NULL),
                   operation = CASE WHEN outcome = 'removed' THEN 'delete'
                                    WHEN outcome IN ('replaced', 'rebuilt', 'undone', 'repaired') THEN 'update' END;
UPDATE batches SET target_store = 'mart', target_table = cube, granularity = 'day' WHERE job <> 'reconcile';
UPDATE batches SET source_store = 'mart', source_table = cube WHERE outcome IN ('rebuilt', 'undone');
UPDATE batches SET source_store = 'feed', operation = coalesce(operation, 'insert'),
                   is_outstanding = NOT completed AND description IN (SELECT message FROM problems)
WHERE job = 'load' AND outcome <> 'rebuilt';
UPDATE batches SET source_table = feeds
FROM (SELECT born, replace(group_concat(DISTINCT feed), ',', ', ') AS feeds FROM parts GROUP BY born)
WHERE born = version AND source_store = 'feed';
UPDATE batches SET source_store = 'database', source_table = name, target_store = 'database'
FROM reconciliations WHERE batch = id;

-- What the job was asked to do, so that a retry does the same. See BatchRequest.
ALTER TABLE batches ADD COLUMN request JSON;

-- Each cube's last run of each kind of job.
ALTER TABLE runs RENAME TO old_runs;
CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    cube TEXT NOT NULL,
    pid INTEGER NOT NULL,
    started INTEGER NOT NULL,
    finished INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    detail TEXT NOT NULL,
    job TEXT NOT NULL,
    UNIQUE (cube, job)
);
INSERT INTO runs SELECT *, 'refresh' FROM old_runs;
DROP TABLE old_runs;

-- The first names of the key, and the CubeKind, that a cube was last built for.
ALTER TABLE cubes ADD COLUMN key_columns TEXT;
ALTER TABLE cubes ADD COLUMN kind INTEGER;

-- The changes of model that `refresh --accept` has let through. See model_change.h.
CREATE TABLE accepted_changes (
    cube TEXT NOT NULL,
    stored TEXT NOT NULL,
    wanted TEXT NOT NULL,
    PRIMARY KEY (cube, stored, wanted)
);
