export const modeBeforeBypass = `
-- While the mode is Bypass with no end: the mode that it replaced, to which a timed Bypass goes back.
ALTER TABLE applications ADD COLUMN modeBeforeBypass TEXT;

-- The ledger knows which that was.
UPDATE applications SET modeBeforeBypass = 'always-ask' WHERE permissionMode = 'bypass' AND (
  SELECT summary FROM eventSubjects JOIN events USING (seq)
  WHERE applicationId = applications.id AND topic = 'mode' AND summary NOT LIKE '% from Bypass %'
  ORDER BY seq DESC LIMIT 1
) LIKE '% from Always ask to Bypass%';
`;
