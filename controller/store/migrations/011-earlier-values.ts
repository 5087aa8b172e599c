export const earlierValues = `
-- The values that a secret had before it was replaced or removed.
CREATE TABLE earlierSecrets (
  seq INTEGER PRIMARY KEY,
  scope TEXT NOT NULL,
  name TEXT NOT NULL,
  sealedValue BLOB NOT NULL,
  -- From when until when it was the value.
  storedAt TEXT NOT NULL,
  replacedAt TEXT NOT NULL
) STRICT;
CREATE INDEX earlierSecretsByName ON earlierSecrets (scope, name, seq);

-- JSON: the plan that was turned off, whose backups can still be restored.
ALTER TABLE backups ADD COLUMN stopped TEXT;
`;
