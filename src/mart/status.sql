-- The rows of `status` for one cube. ?1 is its name, ?2 how far its refresh is or NULL, ?3 its stored columns.
WITH live AS (SELECT * FROM parts WHERE cube = ?1 AND died IS NULL),
kept AS (SELECT DISTINCT file, bytes FROM parts WHERE cube = ?1 AND died IS NOT NULL
         AND file NOT IN (SELECT file FROM live)
         AND EXISTS (SELECT 1 FROM revisions WHERE cube = ?1 AND revisions.date = parts.date AND is_kept
                     AND version > born AND version <= died))

SELECT ?1, CASE WHEN ?2 IS NOT NULL THEN 'refreshing' WHEN count(*) THEN 'loaded' ELSE 'empty' END,
       min(date), max(date), count(DISTINCT date), coalesce(sum(rows), 0),
       CASE WHEN ?2 IS NOT NULL THEN ?2
            WHEN sum(bytes) >= 1e9 THEN printf('%.1f GB in the mart', sum(bytes) / 1e9)
            WHEN sum(bytes) >= 1e6 THEN printf('%.1f MB in the mart', sum(bytes) / 1e6)
            WHEN count(*) THEN printf('%.1f kB in the mart', sum(bytes) / 1e3)
            ELSE 'run `daybook refresh`' END
       || (SELECT CASE WHEN ?2 IS NOT NULL OR count(*) = 0 THEN ''
                       WHEN sum(bytes) >= 1e9 THEN printf('; %.1f GB kept for undo', sum(bytes) / 1e9)
                       WHEN sum(bytes) >= 1e6 THEN printf('; %.1f MB kept for undo', sum(bytes) / 1e6)
                       ELSE printf('; %.1f kB kept for undo', sum(bytes) / 1e3) END FROM kept)
FROM live

UNION ALL SELECT * FROM (
    SELECT ?1, outcome, first_date, last_date, CASE WHEN first_date = last_date THEN 1 END, NULL,
           message || coalesce('; ' || hint, '')
    FROM problems WHERE cube = ?1 ORDER BY first_date, rowid
)

UNION ALL
SELECT ?1, 'unmatched', min(date), max(date), count(DISTINCT date), sum(value ->> 'unmatched'),
       'rows with no match in the lookup ' || key || '; once it has them, run `daybook refresh --restate`'
FROM live, json_each(lookups) WHERE value ->> 'unmatched' > 0 GROUP BY key

UNION ALL
SELECT ?1, 'incomplete', min(date), max(date), count(DISTINCT date), sum(rows),
       'rows that were loaded without the column ' || wanted.value || ', which is blank there'
FROM json_each(?3) AS wanted CROSS JOIN schemas CROSS JOIN live ON live.schema = schemas.id
WHERE NOT EXISTS (SELECT 1 FROM json_each(columns) WHERE lower(value ->> 'name') = lower(wanted.value))
GROUP BY wanted.value

UNION ALL
SELECT ?1, 'closed', min(date), through, count(DISTINCT date), NULL,
       'any change up to this date is held for `daybook refresh --accept`'
FROM closings LEFT JOIN live ON date <= through WHERE closings.cube = ?1 GROUP BY through

UNION ALL
SELECT ?1, 'undone', min(date), max(date), count(DISTINCT date), nullif(sum(rows), 0),
       printf('rows of %s stay as batch %d left them, until the feed changes or you run `daybook refresh --accept`',
              min(input) || iif(min(input) = max(input), '', ' and others'), batch)
FROM undone WHERE cube = ?1 AND is_offered GROUP BY batch
