/** Making something at Hetzner so that a repeat, or a lost reply, makes no second one. */
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { type Api, LostReply, ProviderRefusal, readAnswer } from '../api.ts';
import { callHetzner, listHetzner } from './client.ts';

const named = z.object({ id: z.int(), name: z.string() });

export async function findOrCreate(
  api: Api,
  kind: string,
  query: Record<string, string>,
  body: object,
): Promise<z.output<typeof named> & { existed: boolean }> {
  const find = async () => (await listHetzner(api, `/${kind}s`, named, query))[0];
  const found = await find();
  if (found) return { ...found, existed: true };
  const create = async () => readAnswer(api, named, Object(await callHetzner(api, 'POST', `/${kind}s`, body))[kind]);
  return { ...(await createOrFind(api, create, find)), existed: false };
}

/** When the reply to `create` is lost, or the thing is there already, looks for it. It is never asked for again. */
export async function createOrFind<Thing>(
  api: Api,
  create: () => Promise<Thing>,
  find: () => Promise<Thing | undefined>,
): Promise<Thing> {
  try {
    return await create();
  } catch (error) {
    const taken = error instanceof ProviderRefusal && error.code === 'uniqueness_error';
    for (const pauseMs of error instanceof LostReply || taken ? [0, 500, 1_500] : []) {
      const found = await sleep(pauseMs, undefined, { signal: api.signal })
        .then(find)
        .catch(() => undefined);
      if (found) return found;
    }
    throw error;
  }
}
