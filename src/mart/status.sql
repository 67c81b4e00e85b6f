-- The rows of `status` for one cube. ?1 is its name, ?2 how far its job is or NULL, ?3 the names of each of its stored
-- columns, ?4 the kind of that job, ?5 where its history store is or NULL, and ?6 whether it has `keep:`.
WITH live AS (SELECT * FROM parts WHERE cube = ?1 AND died IS NULL),
kept AS (SELECT DISTINCT file, bytes FROM parts WHERE cube = ?1 AND died IS NOT NULL
         AND file NOT IN (SELECT file FROM live)
         AND EXISTS (SELECT 1 FROM revisions WHERE cube = ?1 AND revisions.date = parts.date AND is_kept
                     AND version > born AND version <= died))

SELECT ?1, CASE WHEN ?2 IS NOT NULL THEN CASE ?4 WHEN 'archive' THEN 'archiving' WHEN 'restore' THEN 'restoring'
                                                 ELSE 'refreshing' END
                WHEN EXISTS (SELECT 1 FROM live) THEN 'loaded' ELSE 'empty' END,
       min(date), max(date), count(DISTINCT date), coalesce(sum(rows), 0),
       coalesce(?2, CASE WHEN count(*) THEN size_text(sum(bytes)) || ' in the mart'
                         WHEN EXISTS (SELECT 1 FROM live) THEN 'every date has left the mart'
                         ELSE 'run `daybook refresh`' END
                    || (SELECT iif(count(*), '; ' || size_text(sum(bytes)) || ' kept for undo', '') FROM kept))
FROM live WHERE departed IS NULL

UNION ALL
SELECT ?1, 'archived', min(live.date), max(live.date), count(DISTINCT live.date), sum(rows),
       size_text(sum(copies.bytes)) || ' in ' || coalesce(?5, 'the history store')
       || iif(?6, '', ', which cannot be read without `keep:`')
FROM live JOIN copies ON part = live.id AND state = 'live' HAVING count(*)

UNION ALL SELECT * FROM (
    SELECT ?1, 'summarised', min(first_date), max(last_date), sum(json_array_length(dates)), sum(rows),
           printf('%s for %d %s%s%s', size_text(sum(bytes)), count(*), iif(last_date - first_date > 31, 'year', 'month'),
                  iif(count(*) = 1, '', 's'),
                  iif(max(is_stale), printf('; %d out of date until the next `daybook archive`', sum(is_stale)), ''))
    FROM summaries WHERE cube = ?1 GROUP BY last_date - first_date > 31 ORDER BY 3
)

UNION ALL
SELECT ?1, 'restored', min(date), max(date), count(DISTINCT date), sum(rows),
       'held in the mart through ' || date(until * 86400, 'unixepoch') || ', or until `daybook restore --release`'
FROM restored JOIN live USING (cube, date) WHERE departed IS NULL GROUP BY until

UNION ALL
SELECT ?1, 'purged', min(first_date), max(last_date), NULL, sum(rows), 'deleted from the history store by `purge_after`'
FROM batches WHERE cube = ?1 AND job = 'purge' AND completed HAVING count(*)

UNION ALL
SELECT ?1, 'failed', NULL, NULL, NULL, NULL, 'the last archive failed: ' || detail
FROM runs WHERE cube = ?1 AND job = 'archive' AND outcome = 'failed' AND ?6

UNION ALL
SELECT ?1, 'interrupted', first_date, last_date, NULL, NULL,
       printf('the %s did not end, and nothing is lost; `daybook retry %d` finishes it', job, id)
FROM batches WHERE cube = ?1 AND is_outstanding AND outcome = 'running' AND NOT is_running(id) AND ?2 IS NULL
AND id = (SELECT max(id) FROM batches WHERE cube = ?1 AND job IN ('archive', 'summary', 'restore', 'purge'))

UNION ALL SELECT * FROM (
    SELECT ?1, outcome, first_date, last_date, CASE WHEN first_date = last_date THEN 1 END, NULL,
           message || coalesce(iif(instr(message, char(10)), char(10), '; ') || hint, '')
    FROM problems WHERE cube = ?1 ORDER BY first_date, rowid
)

UNION ALL
SELECT ?1, 'unmatched', min(date), max(date), count(DISTINCT date), sum(value ->> 'unmatched'),
       'rows with no match in the lookup ' || key || '; once it has them, run `daybook refresh --restate`'
FROM live, json_each(lookups) WHERE value ->> 'unmatched' > 0 GROUP BY key

UNION ALL
SELECT ?1, 'incomplete', min(date), max(date), count(DISTINCT date), sum(rows),
       'rows that were loaded without the column ' || (wanted.value ->> 0) || ', which is blank there'
FROM json_each(?3) AS wanted CROSS JOIN schemas CROSS JOIN live ON live.schema = schemas.id
WHERE NOT EXISTS (SELECT 1 FROM json_each(columns) AS slot, json_each(wanted.value) AS name
                  WHERE lower(slot.value ->> 'name') = lower(name.value))
GROUP BY wanted.value ->> 0

UNION ALL
SELECT ?1, 'closed', min(date), through, count(DISTINCT date), NULL,
       'any change up to this date is held for `daybook refresh --accept`'
FROM closings LEFT JOIN live ON date <= through WHERE closings.cube = ?1 GROUP BY through

UNION ALL
SELECT ?1, outcome, min(date), max(date), count(DISTINCT date), nullif(sum(undone.rows), 0),
       printf('rows of %s stay as batch %d left them, until the feed changes or you run `daybook refresh --accept%s`',
              min(input) || iif(min(input) = max(input), '', ' and others'), batch,
              iif(outcome = 'withdrawn', printf(' --from %s --to %s', date(min(date) * 86400, 'unixepoch'),
                                                date(max(date) * 86400, 'unixepoch')), ''))
FROM undone JOIN batches ON id = batch WHERE undone.cube = ?1 AND is_offered GROUP BY batch
