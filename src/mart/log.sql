-- The batches that a BatchFilter lets through, with the columns of report_log in report.c.
-- ?13 asks for the oldest first and times in microseconds on the local clock, and ?14 for the error in the detail.
WITH chosen AS MATERIALIZED (
    SELECT *, iif(outcome = 'running' AND NOT is_running(id), 'interrupted', outcome) AS shown,
           iif(outcome = 'running', NULL, finished) AS ended
    FROM batches WHERE id < ?11
    AND (?1 IS NULL OR cube = ?1) AND (?2 IS NULL OR job = ?2) AND (?3 IS NULL OR shown = ?3)
    AND (?4 IS NULL OR completed = (?4 = 'true'))
    AND (?5 IS NULL OR unixepoch(?5) / 86400 BETWEEN first_date AND last_date)
    AND (?6 IS NULL OR last_date >= unixepoch(?6) / 86400) AND (?7 IS NULL OR first_date <= unixepoch(?7) / 86400)
    AND (?8 IS NULL OR datetime(finished, 'unixepoch', 'localtime') >= replace(?8, 'T', ' '))
    AND (?9 IS NULL OR substr(datetime(finished, 'unixepoch', 'localtime'), 1, length(?9)) <= replace(?9, 'T', ' '))
    AND (?10 IS NULL
         OR instr(fold(format('%s %s %s %s', description, error, source_table, target_table)), fold(?10)))
    ORDER BY id DESC LIMIT ?12
)
SELECT id,
       iif(?13, unixepoch(finished, 'unixepoch', 'localtime') * 1000000, strftime('%Y-%m-%dT%H:%M:%SZ', finished, 'unixepoch')),
       cube, shown, first_date, last_date, rows, ended - started,
       iif(?14 AND error IS NOT NULL AND NOT instr(description, error), error, description),
       job, source_store, source_table, target_store, target_table,
       iif(?13, unixepoch(started, 'unixepoch', 'localtime') * 1000000, strftime('%Y-%m-%dT%H:%M:%SZ', started, 'unixepoch')),
       iif(?13, unixepoch(ended, 'unixepoch', 'localtime') * 1000000, strftime('%Y-%m-%dT%H:%M:%SZ', ended, 'unixepoch')),
       granularity, operation, completed, error, retries
FROM chosen ORDER BY iif(?13, id, -id)
