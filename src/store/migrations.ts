/** Migration N takes a database from `user_version` N - 1 to N. One that has been released is never edited. */
export const MIGRATIONS: readonly string[] = [
  `
  -- "content" and "hash" are the chain. The other columns repeat parts of the content, for queries,
  -- but for the last two, which carry the timeline across a restart.
  CREATE TABLE audit (
    sequence INTEGER PRIMARY KEY,
    at_ms INTEGER NOT NULL,
    kind TEXT NOT NULL,
    source_kind TEXT,
    source_name TEXT,
    action_id TEXT,
    device TEXT,
    hash TEXT NOT NULL,
    steady_ms INTEGER NOT NULL,
    latest_ms INTEGER NOT NULL,
    content TEXT NOT NULL
  ) STRICT;
  CREATE INDEX audit_by_action ON audit (action_id) WHERE action_id IS NOT NULL;
  CREATE INDEX audit_by_device ON audit (device) WHERE device IS NOT NULL;

  CREATE TABLE audit_archives (
    last_sequence INTEGER PRIMARY KEY,
    last_hash TEXT NOT NULL,
    file TEXT NOT NULL
  ) STRICT;

  -- INSERT OR REPLACE slips past a delete trigger, so an insert may only extend the log.
  CREATE TRIGGER audit_no_replace BEFORE INSERT ON audit
    WHEN NEW.sequence <= (SELECT max(sequence) FROM audit)
    BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
  CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit
    BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
  CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit
    WHEN OLD.sequence > (SELECT coalesce(max(last_sequence), 0) FROM audit_archives)
    BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;

  CREATE TABLE actions (
    sequence INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    at_ms INTEGER NOT NULL,
    action TEXT NOT NULL,
    device TEXT,
    group_id TEXT,
    source_kind TEXT NOT NULL,
    outcome TEXT NOT NULL,
    listed INTEGER NOT NULL,
    awaits TEXT,
    undo_until_ms INTEGER,
    record TEXT NOT NULL
  ) STRICT;
  CREATE INDEX actions_by_device ON actions (device) WHERE device IS NOT NULL;
  CREATE INDEX actions_by_group ON actions (group_id) WHERE group_id IS NOT NULL;
  CREATE INDEX actions_open ON actions (awaits) WHERE awaits IS NOT NULL;
  CREATE INDEX actions_undoable ON actions (undo_until_ms) WHERE undo_until_ms IS NOT NULL;
  CREATE INDEX actions_rehearsed ON actions (action) WHERE outcome = 'dry_run';

  CREATE TABLE cards (
    sequence INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    status TEXT NOT NULL,
    source_key TEXT NOT NULL,
    record TEXT NOT NULL
  ) STRICT;
  CREATE INDEX cards_waiting ON cards (source_key) WHERE status = 'waiting';

  CREATE TABLE spends (
    scope TEXT NOT NULL,
    at_ms INTEGER NOT NULL,
    action_id TEXT NOT NULL,
    count INTEGER NOT NULL,
    hundredths INTEGER NOT NULL,
    day_ends_ms INTEGER NOT NULL,
    month_ends_ms INTEGER NOT NULL,
    PRIMARY KEY (scope, at_ms, action_id)
  ) STRICT, WITHOUT ROWID;

  -- With a rowid, an item of up to a page is rewritten in place. Without one, a quarter of a page would overflow.
  CREATE TABLE shelves (
    shelf TEXT NOT NULL,
    key TEXT NOT NULL,
    item TEXT NOT NULL,
    PRIMARY KEY (shelf, key)
  ) STRICT;

  -- New samples are appended to one page, and sorted into their series once an hour.
  CREATE TABLE recent_samples (
    device TEXT NOT NULL,
    property TEXT NOT NULL,
    at_ms INTEGER NOT NULL,
    value ANY NOT NULL
  ) STRICT;
  CREATE TABLE samples (
    device TEXT NOT NULL,
    property TEXT NOT NULL,
    at_ms INTEGER NOT NULL,
    value ANY NOT NULL,
    PRIMARY KEY (device, property, at_ms)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE series (
    device TEXT NOT NULL,
    property TEXT NOT NULL,
    PRIMARY KEY (device, property)
  ) STRICT, WITHOUT ROWID;
  `,
  `
  -- The tables of "LogIndex", once for the audit log and once for the actions. It fills them itself, a batch to a
  -- commit. A "facets" view has what a search can ask of a row, and "spans" the times in each 512 sequence numbers.
  DROP INDEX audit_by_device;
  CREATE VIEW audit_facets AS SELECT
    sequence, at_ms, device, source_name AS name, action_id AS thread, kind, ifnull(source_kind, '') AS source_kind,
    iif(kind = 'outside_change', content ->> '$.data.by', '') AS made_by
    FROM audit;
  CREATE TABLE audit_classes (
    class INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    source_kind TEXT NOT NULL,
    made_by TEXT NOT NULL,
    UNIQUE (kind, source_kind, made_by)
  ) STRICT;
  CREATE TABLE audit_index (
    sequence INTEGER PRIMARY KEY,
    at_ms INTEGER NOT NULL,
    class INTEGER NOT NULL,
    device TEXT,
    name TEXT
  ) STRICT;
  CREATE INDEX audit_index_by_class ON audit_index (class);
  CREATE INDEX audit_index_by_device ON audit_index (device, class) WHERE device IS NOT NULL;
  CREATE INDEX audit_index_by_name ON audit_index (name, class) WHERE name IS NOT NULL;
  CREATE INDEX audit_index_by_device_name ON audit_index (device, name, class) WHERE device IS NOT NULL;
  CREATE TABLE audit_spans (span INTEGER PRIMARY KEY, earliest_ms INTEGER NOT NULL, latest_ms INTEGER NOT NULL) STRICT;
  CREATE TRIGGER audit_leaves_index AFTER DELETE ON audit
    BEGIN DELETE FROM audit_index WHERE sequence = OLD.sequence; END;

  DROP INDEX actions_by_device;
  CREATE VIEW actions_facets AS SELECT
    sequence, at_ms, device, action AS name, group_id AS thread, outcome, source_kind, listed,
    source_kind = 'controller' OR (source_kind = 'planner' AND action IN ('room.set', 'water_heater.set')) AS routine
    FROM actions;
  CREATE TABLE actions_classes (
    class INTEGER PRIMARY KEY,
    outcome TEXT NOT NULL,
    source_kind TEXT NOT NULL,
    listed INTEGER NOT NULL,
    routine INTEGER NOT NULL,
    UNIQUE (outcome, source_kind, listed, routine)
  ) STRICT;
  CREATE TABLE actions_index (
    sequence INTEGER PRIMARY KEY,
    at_ms INTEGER NOT NULL,
    class INTEGER NOT NULL,
    device TEXT,
    name TEXT
  ) STRICT;
  CREATE INDEX actions_index_by_class ON actions_index (class);
  CREATE INDEX actions_index_by_device ON actions_index (device, class) WHERE device IS NOT NULL;
  CREATE INDEX actions_index_by_name ON actions_index (name, class) WHERE name IS NOT NULL;
  CREATE INDEX actions_index_by_device_name ON actions_index (device, name, class) WHERE device IS NOT NULL;
  CREATE TABLE actions_spans (span INTEGER PRIMARY KEY, earliest_ms INTEGER NOT NULL, latest_ms INTEGER NOT NULL) STRICT;
  CREATE TRIGGER actions_leaves_index AFTER DELETE ON actions
    BEGIN DELETE FROM actions_index WHERE sequence = OLD.sequence; END;

  -- A rehearsed request never gets another outcome.
  CREATE TABLE rehearsed (action TEXT PRIMARY KEY, count INTEGER NOT NULL) STRICT, WITHOUT ROWID;
  INSERT INTO rehearsed SELECT action, count(*) FROM actions WHERE outcome = 'dry_run' GROUP BY action;
  DROP INDEX actions_rehearsed;
  CREATE TRIGGER rehearsed_leaves AFTER DELETE ON actions WHEN OLD.outcome = 'dry_run'
    BEGIN UPDATE rehearsed SET count = count - 1 WHERE action = OLD.action; END;
  `,
];
