export interface DockerfileFacts {
  /** The image that it is built on. */
  base: string;
  /** The TCP ports that it exposes, or else the one that its PORT variable names. NaN is one that a variable hides. */
  ports: number[];
  volumes: string[];
}

/** Of the stage named `target`, or else of the last. */
export function readDockerfile(text: string, target = ''): DockerfileFacts {
  const stages = new Map<string, DockerfileFacts & { variables: Map<string, string> }>();
  const defaults = new Map<string, string>();
  let stage = { base: '', ports: [] as number[], volumes: [] as string[], variables: defaults };

  for (const [instruction = '', ...words] of instructionsOf(text)) {
    const fill = (word: string) =>
      fillIn(word.replace(/["']/g, ''), (name) => stage.variables.get(name) ?? defaults.get(name));
    if (/^from$/i.test(instruction)) {
      const [image = '', , name] = words.filter((word) => !word.startsWith('--'));
      const { base = fill(image), ports = [], volumes = [], variables } = stages.get(image.toLowerCase()) ?? {};
      stage = { base, ports: [...ports], volumes: [...volumes], variables: new Map(variables) };
      if (name) stages.set(name.toLowerCase(), stage);
    } else if (/^(arg|env)$/i.test(instruction)) {
      for (const pair of words[0]?.includes('=') ? words : [words.join('=')]) {
        const [name = '', value] = pair.split('=');
        if (value) stage.variables.set(name, fill(value));
      }
    } else if (/^expose$/i.test(instruction)) {
      stage.ports.push(...words.flatMap((word) => tcpPort(fill(word))));
    } else if (/^volume$/i.test(instruction)) {
      stage.volumes.push(...(words.join(' ').match(/"[^"]+"|[^\s",[\]]+/g) ?? []).map(fill));
    }
  }
  const { base, ports, volumes, variables } = stages.get(target.toLowerCase()) ?? stage;
  const named = variables.get('PORT');
  return { base, ports: ports.length > 0 || !named ? ports : tcpPort(named), volumes };
}

/** Fills in the variables that have a value or a default, and leaves the rest. */
function fillIn(text: string, variable: (name: string) => string | undefined): string {
  return text.replace(
    /\$(?:(\w+)|\{(\w+)(?::?-([^${}]*)|:?\?[^}]*)?\})/g,
    (whole, bare, braced, fallback) => variable(bare ?? braced) || (fallback ?? whole),
  );
}

function tcpPort(text: string): number[] {
  return text.endsWith('/udp') ? [] : [Number(/(?:^|:)(\d+)(?:\/tcp)?$/.exec(text)?.[1])];
}

/** Each instruction, as its words. */
export function instructionsOf(text: string): string[][] {
  return text
    .replace(/^[ \t]*(#.*)?\r?\n/gm, '')
    .replace(/\\[ \t]*\r?\n/g, ' ')
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
}
