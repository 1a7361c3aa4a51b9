-- Changing this file, or what `rows` puts in it, needs a new `database.VERSION`.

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
    original TEXT,  -- this is a conflict copy while there is a file at that path
    date TEXT,
    title TEXT,
    problem TEXT,
    size INTEGER,
    has_regions INTEGER,
    is_unchecked INTEGER,
    conflict_line INTEGER,
    secret_line INTEGER,
    owners TEXT,
    properties TEXT,
    is_unwatched INTEGER  -- it can change with no event: it has another name, or a read failed
);
CREATE INDEX IF NOT EXISTS unwatched_files ON files (path) WHERE is_unwatched;
CREATE INDEX IF NOT EXISTS possible_copies ON files (original, path) WHERE original IS NOT NULL;
CREATE INDEX IF NOT EXISTS stamps ON files (path, stamp);
CREATE INDEX IF NOT EXISTS unchecked_files ON files (path) WHERE is_unchecked;
CREATE INDEX IF NOT EXISTS files_by_folder ON files (path COLLATE NOCASE) WHERE role = 'note';
CREATE INDEX IF NOT EXISTS files_by_date ON files (date) WHERE date IS NOT NULL;
CREATE INDEX IF NOT EXISTS files_by_name ON files (name);
CREATE INDEX IF NOT EXISTS files_by_role ON files (role, day);
CREATE INDEX IF NOT EXISTS files_with_problems ON files (path) WHERE problem IS NOT NULL;

CREATE TABLE IF NOT EXISTS entries (
    file INTEGER NOT NULL,
    line INTEGER NOT NULL,
    text TEXT NOT NULL,
    last_line INTEGER NOT NULL,
    section_line INTEGER NOT NULL,
    heading TEXT NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    date TEXT NOT NULL,
    projects TEXT NOT NULL,
    intro TEXT NOT NULL,
    intro_line INTEGER NOT NULL,
    ends_in_intro INTEGER NOT NULL,
    is_prose INTEGER NOT NULL,
    is_pinned INTEGER NOT NULL,
    is_undated INTEGER NOT NULL,
    is_struck INTEGER NOT NULL  -- by a mark in another note
);
CREATE INDEX IF NOT EXISTS entries_by_file ON entries (file, line);
CREATE INDEX IF NOT EXISTS entries_by_kind ON entries (kind, date) WHERE kind != 'note';
CREATE INDEX IF NOT EXISTS entries_by_project ON entries (projects, date) WHERE projects != '';
CREATE INDEX IF NOT EXISTS prose_entries ON entries (file) WHERE is_prose;
CREATE INDEX IF NOT EXISTS pinned_entries ON entries (file) WHERE is_pinned;
CREATE INDEX IF NOT EXISTS struck_entries ON entries (file) WHERE is_struck;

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
    title TEXT NOT NULL,
    mark TEXT NOT NULL,
    due TEXT NOT NULL,
    scheduled TEXT NOT NULL,
    start TEXT NOT NULL,
    priority INTEGER NOT NULL,
    recurs INTEGER NOT NULL,
    under TEXT NOT NULL,
    is_live INTEGER NOT NULL,  -- as opposed to an item of a checklist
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
CREATE INDEX IF NOT EXISTS generated_links ON links (name, file) WHERE is_generated;

CREATE TABLE IF NOT EXISTS tags (
    file INTEGER NOT NULL,
    line INTEGER NOT NULL,  -- 0 for a property
    tag TEXT NOT NULL,
    PRIMARY KEY (file, line, tag)
) WITHOUT ROWID;

-- Copies that the person ticked or struck through. No other copy is in the index.
CREATE TABLE IF NOT EXISTS marks (
    file INTEGER NOT NULL,
    target TEXT NOT NULL,
    words TEXT NOT NULL,
    box TEXT NOT NULL,
    finished TEXT
);

-- The headings and intros of memory's entries that name a kind, so that no reply loads their words.
CREATE TABLE IF NOT EXISTS kind_headings (
    file INTEGER NOT NULL,
    heading TEXT NOT NULL,
    PRIMARY KEY (file, heading)
) WITHOUT ROWID;

-- Each day on which something was said in a conversation.
CREATE TABLE IF NOT EXISTS talks (
    file INTEGER NOT NULL,
    day TEXT NOT NULL,
    projects TEXT NOT NULL,
    last_prompt TEXT NOT NULL,  -- its time, or else the first reply's
    prompts INTEGER NOT NULL,
    modified REAL NOT NULL,  -- of the file, which orders those of one minute
    PRIMARY KEY (file, day)
) WITHOUT ROWID;

-- A note's passages as packed records, so that all of them load in one quick scan.
-- A changed note gets a higher id, and a deleted one an empty row, so a reader can catch up.
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file INTEGER NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    language INTEGER NOT NULL,  -- its place in `LANGUAGES`, or 0 for a template
    records BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS passages_by_language ON passages (language);
CREATE TABLE IF NOT EXISTS wordings (file INTEGER PRIMARY KEY, name TEXT, about TEXT, terms BLOB);

-- Only which passages hold a term: counts and positions did not improve the ranking.
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5(
    terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '+#'"
);
INSERT INTO search (search, rank) VALUES ('hashsize', 4000000);
