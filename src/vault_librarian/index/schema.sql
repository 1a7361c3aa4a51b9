-- Changing this file, or what `rows` puts in it, needs a new `store.VERSION`.

CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- Every file, private ones too: their names decide what links mean. Nothing else of theirs is kept.
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    state TEXT NOT NULL,  -- visible, private, unreadable, or pending until it is read
    stamp INTEGER,
    role TEXT NOT NULL,
    day TEXT,
    date TEXT,
    title TEXT,
    problem TEXT,
    size INTEGER,
    properties TEXT,
    inode TEXT,
    bytes INTEGER,
    is_linked INTEGER
);
CREATE INDEX IF NOT EXISTS linked_files ON files (path) WHERE is_linked;
CREATE INDEX IF NOT EXISTS files_by_name ON files (name);
CREATE INDEX IF NOT EXISTS files_by_role ON files (role, day);
CREATE INDEX IF NOT EXISTS files_with_problems ON files (path) WHERE problem IS NOT NULL;

-- See `renames`.
CREATE TABLE IF NOT EXISTS former_names (
    name TEXT NOT NULL,
    file INTEGER NOT NULL,
    PRIMARY KEY (name, file)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS entries (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL,
    line INTEGER NOT NULL,
    last_line INTEGER NOT NULL,
    section_line INTEGER NOT NULL,
    heading TEXT NOT NULL,
    text TEXT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    date TEXT NOT NULL,
    projects TEXT NOT NULL,
    origin TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS entries_by_file ON entries (file, line);
CREATE INDEX IF NOT EXISTS entries_by_kind ON entries (kind, date) WHERE kind != 'note';
CREATE INDEX IF NOT EXISTS entries_by_project ON entries (projects, date) WHERE projects != '';

CREATE TABLE IF NOT EXISTS tasks (
    file INTEGER NOT NULL,
    line INTEGER NOT NULL,
    last_line INTEGER NOT NULL,
    entry_line INTEGER NOT NULL,
    text TEXT NOT NULL,
    key TEXT NOT NULL,
    status TEXT NOT NULL,
    date TEXT NOT NULL,
    finished TEXT,
    projects TEXT NOT NULL,
    is_live INTEGER NOT NULL,  -- in a daily or project note, as opposed to a checklist
    PRIMARY KEY (file, line)
) WITHOUT ROWID;

-- Targets stand as typed, because a new note can change what an old link means.
CREATE TABLE IF NOT EXISTS links (
    file INTEGER NOT NULL,
    line INTEGER NOT NULL,
    target TEXT NOT NULL,
    name TEXT NOT NULL,
    raw TEXT NOT NULL,
    kind TEXT NOT NULL,
    is_generated INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS links_by_file ON links (file);
CREATE INDEX IF NOT EXISTS links_by_name ON links (name);

CREATE TABLE IF NOT EXISTS tags (
    file INTEGER NOT NULL,
    line INTEGER NOT NULL,  -- 0 for a property
    tag TEXT NOT NULL,
    PRIMARY KEY (file, line, tag)
) WITHOUT ROWID;

-- A note's rows are out of date when a file with this name comes, goes or turns private.
CREATE TABLE IF NOT EXISTS depends (
    file INTEGER NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (file, name)
) WITHOUT ROWID;

-- A note's passages as packed records, so that all of them load in one quick scan.
-- A changed note gets a higher id, and a deleted one an empty row, so a reader can catch up.
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file INTEGER NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    records BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS wordings (file INTEGER PRIMARY KEY, name TEXT, about TEXT, terms TEXT);

-- Only which passages hold a term: counts and positions did not improve the ranking.
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(
    terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '+#'"
);
INSERT INTO search (search, rank) VALUES ('hashsize', 16000000);
