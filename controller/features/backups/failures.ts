/** The backup program on a server reports a failure as a sentence, followed by the last lines that a tool printed. */
import { programSaid } from '../../contract/program-text.ts';

const fixes: [cause: string, fix: string][] = [
  ['The bucket refused the access key.', 'Check the key, and that it may read and write this bucket.'],
  ['The bucket cannot be reached.', 'Check its address, and that the server can connect to it.'],
  ['The bucket does not exist.', 'Check its name in the address, or create it.'],
  ['The restic password does not open the repository.', 'Choose a destination that holds no other backups.'],
  ['The backup is corrupted in the repository.', 'Use an earlier backup, and check the destination’s storage.'],
  ['The disk is full.', 'Free some space on the server or at the destination.'],
];
const fromRestic = /bucket|repository|destination/;
/** What the program adds about a stopped application, after the tool's lines. The owner has to see it. */
const aboutApplication = /^The application /;

/** Gives the cause its fix, and sets the tool's lines apart as detail. restic's retries come down to the last one. */
export function explainFailure(report: string): string {
  const [reported = '', ...lines] = report.split('\n');
  // restic retries a missing bucket until it is ended, which the program takes for no answer.
  const isMissing = lines.some((line) => line.includes('bucket does not exist'));
  const cause = isMissing ? reported.replace('cannot be reached', 'does not exist') : reported;
  const fix = fixes.findLast(([known]) => cause.includes(known))?.[1];
  const lastRetry = lines.findLastIndex((line) => line.includes('retrying after'));
  const printed = lines.filter(
    (line, index) => !aboutApplication.test(line) && (index === lastRetry || !line.includes('retrying after')),
  );
  return [
    fix ? `${cause} ${fix}` : cause,
    ...lines.filter((line) => aboutApplication.test(line)),
    programSaid(fromRestic.test(cause) ? 'restic' : 'The server', printed.join('\n')),
  ]
    .join('\n')
    .trim();
}
