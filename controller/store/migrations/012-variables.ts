export const variables = `
-- Settings that are not secret. A name is a variable or a secret of an application, never both.
CREATE TABLE variables (
  applicationId TEXT NOT NULL REFERENCES applications ON DELETE CASCADE,
  name TEXT NOT NULL,
  value TEXT NOT NULL,
  updatedAt TEXT NOT NULL,
  PRIMARY KEY (applicationId, name)
) STRICT;
`;
