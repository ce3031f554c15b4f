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
];
