/** The images that an application runs, for a release that is to run them too. */
import type { HostAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { imagePrefix } from '../../runtime/compose/names.ts';
import type { Release } from '../../runtime/compose/release.ts';
import { readStackState } from '../../runtime/compose/state.ts';
import type { ReleaseContext } from '../releases/context.ts';
import { findDeployment, findStack } from '../releases/queries.ts';

export interface RunningImage {
  service: string;
  id: string;
  /** As its container names it. */
  name: string;
  /** It belongs to the release. Any other is pulled by its name. */
  isOwn: boolean;
  isBacking: boolean;
}

export interface RunningImages {
  host: HostAddress;
  stack: string;
  release: Release;
  images: RunningImage[];
}

/** The server is asked, since its guard may have rolled back. */
export async function readRunningImages({
  store,
  hosts,
  application,
  stop,
  quit,
}: ReleaseContext): Promise<RunningImages> {
  const { id, name, host } = application;
  const stack = findStack(store, id)?.name;
  const nothing = new Refusal(409, `${name} runs no release. Deploy it first.`);
  if (!host || !stack) throw nothing;
  const state = await readStackState(hosts.open(host), stack, AbortSignal.any([stop, quit]));
  const release = findDeployment(store, id, state.currentId ?? '')?.release;
  if (!release) throw nothing;
  const images = state.services.map(({ name: service, role, containers: [container] }) => {
    if (!container?.imageId || !container.image)
      throw new Refusal(409, `${service} of ${name} has no container, so its image is not known. Send it /restart.`);
    const isOwn = container.image.startsWith(`${imagePrefix(stack)}/`);
    return { service, id: container.imageId, name: container.image, isOwn, isBacking: role === 'backing' };
  });
  return { host, stack, release, images };
}

export const idsOf = (images: RunningImage[]): Record<string, string> =>
  Object.fromEntries(images.map(({ service, id }) => [service, id]));
