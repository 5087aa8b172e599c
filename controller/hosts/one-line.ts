/**
 * A program with a command on each line, as one line that a login shell such as fish or csh passes to sh unharmed.
 * The parameters are not quoted, so each value must be a plain word.
 */
export function asOneLine(program: string, parameters: Record<string, string | number>): string {
  const assignments = Object.entries(parameters).map(([name, value]) => `${name}=${value}`);
  return [assignments.join(' '), ...program.split('\n').filter((line) => !line.startsWith('#'))].join('; ');
}
