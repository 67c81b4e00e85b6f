-- From format 5 to 6: checksums of the home's own files.

-- See checksums.h. A part that comes back from the history store has the bytes of its copy, so it may have several.
CREATE TABLE checksums (
    cube TEXT NOT NULL,
    area TEXT NOT NULL,
    file TEXT NOT NULL,
    checksum INTEGER NOT NULL,
    is_own INTEGER NOT NULL,
    PRIMARY KEY (cube, area, file, checksum) ON CONFLICT REPLACE
) WITHOUT ROWID;

-- A file that an earlier format stored is not here until `verify` has read it.
CREATE VIEW sealed_files AS
SELECT cube, area, file, group_concat(checksum, ' ') AS checksums FROM checksums GROUP BY cube, area, file HAVING max(is_own);

INSERT INTO checksums SELECT parts.cube, 'mart', file, checksum, 0 FROM copies JOIN parts ON id = part;

CREATE TRIGGER copy_made AFTER UPDATE OF part ON copies WHEN NEW.part IS NOT NULL BEGIN
    INSERT OR IGNORE INTO checksums SELECT cube, 'mart', file, NEW.checksum, 0 FROM parts WHERE id = NEW.part;
END;

-- Tells this home and its backups from any other.
ALTER TABLE state ADD COLUMN identity TEXT;
UPDATE state SET identity = lower(hex(randomblob(16)));
