/** Puts what inference could not tell to the owner, as a list to pick from. */
import type { Refusal } from '../../../../contract/refusal.ts';
import type { RecipeChoice } from '../../../../contract/releases.ts';
import { unclear } from '../unclear.ts';
import { type Choice, type Known, mainService } from './choose.ts';
import type { ServiceFacts } from './services.ts';

const mostChoices = 20;

/** `canSwitchFiles` is false if the recipe names its Compose files. */
export function questionFor(
  { kind, reason, options }: Extract<Choice, { reason: string }>,
  services: ServiceFacts[],
  known: Known,
  { files, canSwitchFiles }: { files: string[]; canSwitchFiles: boolean },
): Refusal {
  const main = known.http === undefined && (known.service ?? mainService(services));
  const choices: RecipeChoice[] = options.slice(0, mostChoices).map(({ service, port }) => ({
    label: `${service}, on ${port ? `port ${port}` : 'the port that its image exposes'}`,
    recipe: { service, ...(port && { port }) },
  }));
  if (known.unbuilt?.choice && canSwitchFiles) choices.unshift(known.unbuilt.choice);
  if (main)
    choices.push({ label: `No HTTP at all, with ${main} as the main service`, recipe: { service: main, http: false } });

  if (kind === 'none')
    return unclear(
      `No service in ${files.join(' and ')} ${reason}`,
      'the web service, a profile, a Dockerfile, or "http" to false',
      choices,
    );
  const isOneService = new Set(options.map(({ service }) => service)).size === 1 && options.length > 1;
  return unclear(reason, isOneService ? 'the port' : 'the web service', choices);
}
