import { z } from 'zod';
import { limits } from '../../contract/limits.ts';
import { serviceName } from '../../contract/logs.ts';
import { Refusal } from '../../contract/refusal.ts';
import { counted } from '../../contract/text.ts';
import { type CommandContext, gatedCommand } from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import type { Release } from '../../runtime/compose/release.ts';
import { refuseUnscalable } from '../../runtime/compose/stack/scale.ts';
import { runtimeFor } from '../../runtime/index.ts';
import type { Scale } from '../../runtime/runtime.ts';
import { refuseWhileStopped } from '../downtime/stopped.ts';
import { asDeployment, prepared } from '../releases/as-deployment.ts';
import { acceptDataLoss, readFlag, withFlag } from '../releases/inputs.ts';
import { planRestart } from '../releases/plan.ts';
import { requireRunning } from '../releases/running.ts';
import { readRelease } from '../releases/source/next-release.ts';
import { ignoredSettings, writeScale } from './describe.ts';
import { placesOf, scaleOf } from './places.ts';

const count = z
  .int()
  .min(1, 'A service has one replica at least. /down stops the application')
  .max(limits.replicas, `A service has ${limits.replicas} replicas at most`);

export const scale = gatedCommand({
  name: 'scale',
  description:
    'Set how many replicas services have, dropping no request. They spread over the cluster if there is one. A service with data stays at one. The numbers hold for later releases, and 1 undoes it.',
  slash: {
    words: '/scale',
    help: 'Run several replicas of a service',
    parse(text) {
      const { rest = '', acceptDataLoss } = readFlag(text);
      const pairs = rest
        .replace(/\s*=\s*/g, '=')
        .split(/[\s,]+/)
        .filter(Boolean)
        .map((word) => /^([^=]+)=(\d+)$/.exec(word));
      const replicas = Object.fromEntries(pairs.map((pair) => [pair?.[1], Number(pair?.[2])]));
      const fits = pairs.length > 0 && pairs.every(Boolean) && Object.keys(replicas).length === pairs.length;
      return fits ? { replicas, acceptDataLoss } : undefined;
    },
    usage: 'Write each service once after /scale, with its number of replicas, as in: /scale web=3 worker=2',
    argument: ({ replicas, acceptDataLoss }) => withFlag(writeScale(replicas), acceptDataLoss),
  },
  input: z.object({
    replicas: z
      .record(serviceName, count)
      .refine((it) => Object.keys(it).length > 0, 'Name a service')
      .describe('By service.'),
    acceptDataLoss,
    ask,
  }),

  async prepare({ replicas, acceptDataLoss, ask }, context) {
    const { store, application } = context;
    refuseWhileStopped(store, application.id, 'Scaling needs');
    const { release, observed } = requireRunning(store, application);
    const [before, names] = [scaleOf(store, application.id), observed.services.map(({ name }) => name)];
    const unknown = Object.keys(replicas).find(
      (name) => !names.includes(name) && !(Object.hasOwn(before, name) && replicas[name] === 1),
    );
    if (unknown) throw new Refusal(404, `There is no service "${unknown}". It has ${names.join(', ')}.`);

    const wanted = { ...before, ...replicas };
    const ignored = await judge(context, release, wanted);
    const call = prepared(await planRestart(context, { acceptDataLoss, scale: wanted, rescales: replicas }), ask);
    const changes = Object.entries(replicas).map(([name, number]) => `${name} to ${counted(number, 'replica')}`);
    call.preview.intent = `Scale ${changes.join(', and ')}${call.plan.accepted ? ', accepting a loss of data' : ''}`;
    const now = Object.keys(replicas).map((name) => `${name} has ${counted(before[name] ?? 1, 'replica')}`);
    call.preview.details.unshift(
      { label: 'Now', value: now.join(', ') },
      ...ignored.map((value) => ({ label: 'Not used by its replicas', value })),
    );
    return call;
  },
  ...asDeployment,
});

/** The server judges again before it changes anything, so a commit that this computer cannot read is no obstacle here. */
async function judge(context: CommandContext, release: Release, wanted: Scale): Promise<string[]> {
  const read = await readRelease(context, { ref: release.commit }).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
  if (!read?.config.services[release.recipe.service]) return [];
  const runtime = runtimeFor(placesOf(context.store, context.application));
  refuseUnscalable(runtime, read.config, release, wanted);
  return ignoredSettings(runtime, read.config, release, wanted);
}
