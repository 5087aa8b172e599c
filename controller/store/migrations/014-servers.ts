export const servers = `
-- A server outlives its applications. Its host is JSON: where it is, its key, and how Hallvi signs in.
CREATE TABLE servers (
  id TEXT PRIMARY KEY,
  name TEXT UNIQUE COLLATE NOCASE,
  host TEXT NOT NULL,
  privateAddress TEXT
) STRICT;
INSERT INTO servers (id, host)
  SELECT lower(hex(randomblob(16))), host FROM applications WHERE host IS NOT NULL GROUP BY host ORDER BY min(rowid);
ALTER TABLE applications ADD COLUMN serverId TEXT REFERENCES servers;
UPDATE applications SET serverId = (SELECT id FROM servers WHERE servers.host = applications.host);
ALTER TABLE applications DROP COLUMN host;

-- What a server serves to the public. A row stays when its application moves or is removed.
CREATE TABLE sites (
  server TEXT NOT NULL,
  stack TEXT NOT NULL,
  applicationId TEXT REFERENCES applications ON DELETE SET NULL,
  -- JSON.
  domains TEXT NOT NULL,
  -- Who signs in, if it has a password.
  user TEXT,
  snippet TEXT,
  -- JSON: the public ports that it had when its application left.
  leftPorts TEXT NOT NULL DEFAULT '[]',
  PRIMARY KEY (server, stack)
) STRICT;
INSERT INTO sites (server, stack, applicationId, domains)
  SELECT server, stacks.name, applicationId, (SELECT json_group_array(json_object('name', value)) FROM json_each(domains))
  FROM publications JOIN stacks USING (applicationId) WHERE domains != '[]';
ALTER TABLE publications DROP COLUMN domains;

-- A cost, too, stays when its application is removed.
CREATE TABLE lastingCosts (
  applicationId TEXT REFERENCES applications ON DELETE SET NULL,
  resource TEXT NOT NULL,
  description TEXT NOT NULL,
  -- JSON, which is null when the price is unknown.
  price TEXT NOT NULL,
  UNIQUE (applicationId, resource)
) STRICT;
INSERT INTO lastingCosts SELECT * FROM costs ORDER BY rowid;
DROP TABLE costs;
ALTER TABLE lastingCosts RENAME TO costs;
`;
