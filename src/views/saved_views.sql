-- The views of the reader ?1, who holds the roles ?2 and is an administrator if ?3. Unless ?4 is NULL, only that id.
SELECT id, state,
       json_object('id', id, 'name', name, 'owner', owner, 'former_owner', former_owner, 'roles', json(roles),
                   'everyone', json(iif(everyone, 'true', 'false')),
                   'featured', json(iif(featured, 'true', 'false')),
                   'pinned', json(iif(coalesce(pinned, featured), 'true', 'false')),
                   'changed', strftime('%Y-%m-%dT%H:%M:%SZ', changed, 'unixepoch')),
       ?3 OR owner IS ?1,
       ?3 OR (owner IS ?1 AND is_owners_work)
FROM views LEFT JOIN view_pins ON view = views.id AND reader = ?1
WHERE (?4 IS NULL OR id = ?4)
  AND (owner = ?1 OR everyone
       OR EXISTS (SELECT 1 FROM json_each(roles) WHERE ?3 OR value IN (SELECT value FROM json_each(?2)))
       OR (?3 AND (owner IS NULL OR ?4 IS NOT NULL)))
ORDER BY fold(name), id
