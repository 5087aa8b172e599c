import { containerPort, fillIn } from './compose-sketch.ts';

/** The TCP ports that a Dockerfile's last stage exposes, or else the one that its PORT variable names. */
export function dockerfilePorts(text: string): number[] {
  const stages = new Map<string, { ports: number[]; variables: Map<string, string> }>();
  const defaults = new Map<string, string>();
  let stage = { ports: [] as number[], variables: defaults };

  for (const line of text
    .replace(/^\s*#.*\n/gm, '')
    .replace(/\\[ \t]*\r?\n/g, ' ')
    .split('\n')) {
    const [instruction = '', ...words] = line.trim().split(/\s+/);
    const fill = (word: string) =>
      fillIn(word.replace(/["']/g, ''), (name) => stage.variables.get(name) ?? defaults.get(name));
    if (/^from$/i.test(instruction)) {
      const [image = '', , name] = words.filter((word) => !word.startsWith('--'));
      const base = stages.get(image.toLowerCase());
      stage = { ports: [...(base?.ports ?? [])], variables: new Map(base?.variables) };
      if (name) stages.set(name.toLowerCase(), stage);
    } else if (/^(arg|env)$/i.test(instruction)) {
      for (const pair of words[0]?.includes('=') ? words : [words.join('=')]) {
        const [name = '', value] = pair.split('=');
        if (value) stage.variables.set(name, fill(value));
      }
    } else if (/^expose$/i.test(instruction)) {
      stage.ports.push(...words.flatMap((word) => containerPort(fill(word))));
    }
  }
  const named = stage.variables.get('PORT');
  return stage.ports.length > 0 || !named ? stage.ports : containerPort(named);
}
