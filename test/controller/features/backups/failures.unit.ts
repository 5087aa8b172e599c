import { expect, test } from 'vitest';
import { programSaid, splitProgramText } from '../../../../controller/contract/program-text.ts';
import { explainFailure } from '../../../../controller/features/backups/failures.ts';

const retry = (seconds) =>
  `Stat(<config/>) returned error, retrying after ${seconds}s: dial tcp 127.0.0.1:9001: connect: connection refused`;

test('restic’s retries become a cause, a fix and one line of detail', () => {
  const cause = 'The destination could not be opened. The bucket cannot be reached.';
  expect(splitProgramText(explainFailure([cause, retry(1), retry(2), retry(4)].join('\n')))).toEqual({
    sentences: `${cause} Check its address, and that the server can connect to it.`,
    detail: `restic said: “${retry(4)}”`,
  });
});

test('what became of the application is never folded away', () => {
  const after = 'The application has been started again with its earlier data.';
  expect(splitProgramText(explainFailure(`The dump of db could not be loaded.\nERROR: syntax\n${after}`))).toEqual({
    sentences: `The dump of db could not be loaded.\n${after}`,
    detail: 'The server said: “ERROR: syntax”',
  });
});

test('a sentence that follows a program’s text stays in view', () => {
  const message = `It is out of reach. ${programSaid('ssh', 'No “route”\n')} The command may still be running.`;
  expect(splitProgramText(message).sentences).toBe('It is out of reach. The command may still be running.');
});

test('a bucket that is gone is not called unreachable', () => {
  const said = 'Stat(<config/>) returned error, retrying after 5.9s: Stat: The specified bucket does not exist';
  expect(splitProgramText(explainFailure(`The bucket cannot be reached.\n${said}`)).sentences).toBe(
    'The bucket does not exist. Check its name in the address, or create it.',
  );
});
