-- Both SQLite and Postgres run this. A released migration is never edited. Times are seconds since 1970.

CREATE TABLE repositories (
    tenant TEXT PRIMARY KEY,
    installation BIGINT NOT NULL,
    used DOUBLE PRECISION NOT NULL
);

CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    origin TEXT NOT NULL,
    tenant TEXT NOT NULL REFERENCES repositories ON DELETE CASCADE,
    installation BIGINT NOT NULL,
    lane TEXT NOT NULL,
    turn TEXT,
    job TEXT NOT NULL,
    state TEXT NOT NULL,
    due DOUBLE PRECISION NOT NULL,
    ticket INTEGER NOT NULL DEFAULT 0,
    claim TEXT NOT NULL DEFAULT '',
    failures INTEGER NOT NULL DEFAULT 0,
    takeovers INTEGER NOT NULL DEFAULT 0,
    why TEXT NOT NULL DEFAULT ''
);
CREATE INDEX jobs_by_turn ON jobs (turn, state);
CREATE INDEX jobs_by_state ON jobs (state, due);
CREATE INDEX jobs_by_origin ON jobs (origin);
CREATE INDEX jobs_by_tenant ON jobs (tenant);

CREATE TABLE deliveries (
    id TEXT PRIMARY KEY,
    origin TEXT,
    received DOUBLE PRECISION NOT NULL
);

CREATE TABLE answers (
    tenant TEXT NOT NULL REFERENCES repositories ON DELETE CASCADE,
    name TEXT NOT NULL,
    written DOUBLE PRECISION NOT NULL,
    answer TEXT NOT NULL,
    PRIMARY KEY (tenant, name)
);

CREATE TABLE spending (
    installation BIGINT NOT NULL,
    day TEXT NOT NULL,
    purse TEXT NOT NULL,
    dollars DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (installation, day, purse)
);

CREATE TABLE workers (
    id TEXT PRIMARY KEY,
    expires DOUBLE PRECISION NOT NULL
);

CREATE TABLE marks (
    name TEXT PRIMARY KEY,
    moment DOUBLE PRECISION NOT NULL
);
