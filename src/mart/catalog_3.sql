-- From format 2 to 3: saved views.

CREATE TABLE views (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    state JSON NOT NULL,
    -- A view without an owner belongs to the administrators.
    owner TEXT REFERENCES users,
    former_owner TEXT,
    -- Whether the owner wrote the state. If not, it may name what they cannot see.
    is_owners_work INTEGER NOT NULL DEFAULT 0,
    roles JSON NOT NULL DEFAULT '[]',
    everyone INTEGER NOT NULL DEFAULT 0,
    featured INTEGER NOT NULL DEFAULT 0,
    changed INTEGER NOT NULL DEFAULT (unixepoch())
);
CREATE INDEX views_by_owner ON views (owner);

-- One reader's choice, which overrides `featured`. The printed link's visitor is no user, but may pin.
CREATE TABLE view_pins (
    view INTEGER NOT NULL REFERENCES views ON DELETE CASCADE,
    reader TEXT NOT NULL,
    pinned INTEGER NOT NULL,
    PRIMARY KEY (view, reader)
);

-- Others may rely on what a user has shared, so that passes to the administrators.
CREATE TRIGGER hand_over_views BEFORE DELETE ON users BEGIN
    DELETE FROM view_pins WHERE reader = OLD.name;
    DELETE FROM views WHERE owner = OLD.name AND NOT everyone AND json_array_length(roles) = 0;
    UPDATE views SET owner = NULL, former_owner = OLD.name, is_owners_work = 0 WHERE owner = OLD.name;
END;
