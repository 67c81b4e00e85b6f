-- How the publication $1 differs from one of exactly the tables whose OIDs are $2. Tables that are gone are left
-- out. Lists are as a statement takes them, or NULL. Row filters and column lists came with PostgreSQL 15.
WITH publication AS (
    SELECT * FROM pg_publication WHERE pubname = $1
), named AS (
    SELECT pg_class.oid AS id, format('ONLY %I.%I', nspname, relname) AS name
    FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
), published AS (
    SELECT prrelid AS id, prrelid = ANY ($2::oid[]) AND to_jsonb(member) ->> 'prqual' IS NULL
                          AND to_jsonb(member) ->> 'prattrs' IS NULL AS is_right
    FROM pg_publication_rel member JOIN publication ON publication.oid = prpubid
)
SELECT pubname IS NOT NULL AS is_there, pg_has_role(pubowner, 'USAGE') AS is_owned, puballtables AS has_all_tables,
       pubinsert AND pubupdate AND pubdelete AND pubtruncate AND pubviaroot AS has_all_changes,
       (SELECT string_agg(name, ', ') FROM published JOIN named USING (id) WHERE NOT is_right) AS surplus,
       (SELECT string_agg(name, ', ') FROM named
        WHERE id = ANY ($2::oid[]) AND id NOT IN (SELECT id FROM published WHERE is_right)) AS missing,
       (SELECT string_agg(id::text, ',') FROM published WHERE is_right) AS noted
FROM (SELECT) one LEFT JOIN publication ON true
