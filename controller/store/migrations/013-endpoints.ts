export const endpoints = `
-- The further endpoints that an application's releases have had. A row stays, so that its private link keeps its port.
CREATE TABLE endpoints (
  applicationId TEXT NOT NULL REFERENCES applications ON DELETE CASCADE,
  service TEXT NOT NULL,
  port INTEGER NOT NULL,
  linkPort INTEGER NOT NULL,
  PRIMARY KEY (applicationId, service, port)
) STRICT;
`;
