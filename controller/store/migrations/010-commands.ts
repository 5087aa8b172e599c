export const commands = `
-- For a request that came as {command, input}. Its sealedText then holds the input as JSON.
ALTER TABLE requests ADD COLUMN command TEXT;

-- Redacted JSON, in the shape that the call's command declares.
ALTER TABLE executions ADD COLUMN result TEXT;
`;
