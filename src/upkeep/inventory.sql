-- The files that cannot be made again from others: those of the mart, and the copies in the history store.
-- One that is not live serves only `undo` and the record.
WITH wanted AS (
    SELECT * FROM parts WHERE died IS NULL OR EXISTS (
        SELECT 1 FROM revisions
        WHERE revisions.cube = parts.cube AND is_kept AND revisions.date = parts.date AND version > born AND version <= died)
), own (cube, area, file, is_live, date, input) AS (
    SELECT cube, 'mart', file, max(died IS NULL), date, input FROM wanted WHERE departed IS NULL GROUP BY cube, file
    UNION ALL
    SELECT cube, 'lookups', value ->> 'version', max(died IS NULL), NULL, NULL FROM wanted, json_each(lookups)
    WHERE value ->> 'version' <> '' GROUP BY 1, 3
    UNION ALL
    SELECT cube, 'summaries', file, 1, first_date, NULL FROM summaries
)
SELECT cube, area, file, is_live, date, input, checksums, NULL, NULL, NULL FROM own LEFT JOIN sealed_files USING (cube, area, file)
UNION ALL
SELECT cube, 'history', key, state = 'live', date, NULL, NULL, bytes, checksum, state = 'aside' FROM copies
WHERE state IN ('live', 'replaced', 'aside')
ORDER BY 1, 2, 3
