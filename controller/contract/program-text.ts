/** A failure reads "Cause. Fix. ssh said: …". Agents get all of it, and the screens fold the program's own text away. */
const programText = /\s(?=(?:ssh|git|Docker|restic|curl|The server) said:\s)/;

export function splitProgramText(message: string): { sentences: string; detail: string } {
  const at = message.search(programText);
  return at < 0
    ? { sentences: message, detail: '' }
    : { sentences: message.slice(0, at), detail: message.slice(at + 1) };
}
