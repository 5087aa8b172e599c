/** Commands that change files on the owner's machine. Each refuses with a sentence and exit code 1. */
import { quotedWords, withParameters } from '../../hosts/parameters.ts';
import program from '../../remote/hapi/files.sh';

const filesCommand = (...words: string[]) => withParameters(program, { arguments: quotedWords(words) });

export function createProjectCommand(directory: string, initGit: boolean): string {
  return filesCommand('create-project', directory, `${initGit}`);
}

export function writeFileCommand(path: string, content: string, createOnly: boolean, expectedSha256 = ''): string {
  const base64 = Buffer.from(content).toString('base64');
  return filesCommand('write-file', path, expectedSha256.toLowerCase(), `${createOnly}`, base64);
}
