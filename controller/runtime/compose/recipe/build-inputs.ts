/** What a build is given. Docker writes a build argument into the image's history, so a secret is never one. */
import { Refusal } from '../../../contract/refusal.ts';
import type { LoneBuild } from '../release.ts';
import { dockerfileArgs, dockerfileSecrets } from './dockerfile-inputs.ts';
import { secretNameFor } from './secret-files.ts';

/** The names in an application's environment. */
export interface Names {
  variables: string[];
  secrets: string[];
}

/** `notes` tell of what the Dockerfile asks for and does not get. */
export function buildInputs(
  path: string,
  text: string,
  { variables, secrets }: Names,
): Pick<LoneBuild, 'args' | 'secrets'> & { notes: string[] } {
  const notes: string[] = [];
  const args: string[] = [];
  for (const { name, hasDefault } of dockerfileArgs(text)) {
    const lacking = `ARG ${name} in ${path} ${hasDefault ? 'keeps its default' : 'gets no value'}`;
    if (variables.includes(name)) args.push(name);
    else if (secrets.includes(name))
      notes.push(
        `${lacking}, because ${name} is a secret and a build argument stays in the image. If it is not secret, make it a variable in Settings, Variables. Otherwise read it with RUN --mount=type=secret,id=${name}.`,
      );
    else if (!hasDefault) notes.push(`${lacking}. To give it one, add a variable named ${name}.`);
  }

  const mounted: LoneBuild['secrets'] = {};
  for (const { id, required } of dockerfileSecrets(text)) {
    const name = [id, secretNameFor(id)].find((each) => secrets.includes(each) || variables.includes(each));
    const lacking = `The build secret "${id}" in ${path} has no value. Add a secret named ${secretNameFor(id)}.`;
    if (name) mounted[id] = name;
    else if (required) throw new Refusal(409, lacking);
    else notes.push(lacking);
  }
  return { args, secrets: mounted, notes };
}
