import { z } from 'zod';
import type { ImageItem } from '../../contract/images.ts';
import { Refusal } from '../../contract/refusal.ts';
import { gatedCommand, openCommand } from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import type { PulledImage } from '../../runtime/compose/images.ts';
import type { PinnedImage } from '../../runtime/compose/release.ts';
import { asDeployment, prepared } from '../releases/as-deployment.ts';
import { acceptFlag, withoutBackupFlag } from '../releases/data-loss.ts';
import { acceptDataLoss } from '../releases/inputs.ts';
import { planUpdate } from '../releases/plan.ts';
import { askRegistries, recordCheck } from './check.ts';

function describeImages(images: ImageItem[]): string {
  const lines = images.map(
    ({ image, status, problem }) =>
      ({
        current: `${image} is up to date.`,
        newer: `${image} has a newer image.`,
        unknown: `${image} could not be checked: ${problem}`,
      })[status],
  );
  return lines.join('\n') || 'The running release pulls no image by its tag.';
}

export const checkImages = openCommand({
  name: 'check_images',
  description:
    'Ask the registries whether a newer image exists for any tag that the running release pulls. It downloads nothing. Hallvi also does this once a day.',
  onlyReads: true,
  slash: { words: '/check-images', help: 'Look for newer images of the tags that it runs' },
  input: z.object({}),
  result: z.object({
    images: z.array(
      z.object({
        image: z.string(),
        status: z.enum(['current', 'newer', 'unknown']),
        digest: z.string().nullable(),
        problem: z.string().nullable(),
      }),
    ),
  }),
  intent: () => 'Look for newer images',

  async run(_input, context) {
    const found = await askRegistries(context, AbortSignal.any([context.stop, context.quit]));
    const { images } = recordCheck(context, context.application.id, found.running.number, found.images);
    const has = (wanted: ImageItem['status']) => images.some(({ status }) => status === wanted);
    const summary = describeImages(images) + (has('newer') ? '\nTo take what is newer, send /update-images.' : '');
    // A script must not take "could not tell" for "up to date".
    return {
      status: has('unknown') ? 'failed' : 'succeeded',
      summary,
      result: { images },
      ownFields: ['status', 'digest'],
    };
  },
});

export const updateImages = gatedCommand({
  name: 'update_images',
  description:
    'Release what is running again, with the images that its tags name now, after a backup of its data. To move to another tag, change the Compose file and deploy.',
  slash: {
    words: '/update-images',
    help: 'Back up, and release the newer images of its tags',
    parse(text) {
      const words = text.split(/\s+/).filter(Boolean);
      const images = words.filter((word) => word !== acceptFlag && word !== withoutBackupFlag);
      if (images.some((word) => word.startsWith('-'))) return undefined;
      return {
        images: images.length > 0 ? images : undefined,
        withoutBackup: words.includes(withoutBackupFlag) || undefined,
        acceptDataLoss: words.includes(acceptFlag) || undefined,
      };
    },
    usage: `Write /update-images alone, or with some of the images, as in: /update-images postgres:17. It takes ${withoutBackupFlag}.`,
    argument: ({ images = [], withoutBackup, acceptDataLoss }) =>
      [...images, withoutBackup && withoutBackupFlag, acceptDataLoss && acceptFlag].filter(Boolean).join(' '),
  },
  input: z.object({
    images: z
      .array(z.string().trim().min(1).max(400))
      .min(1)
      .max(50)
      .optional()
      .describe('As check_images names them. Default: all that have a newer image.'),
    withoutBackup: z.boolean().optional().describe('Only if the owner said to update with no backup.'),
    acceptDataLoss,
    ask,
  }),
  async prepare({ images: wanted, ask, ...options }, context) {
    const { running, images } = await askRegistries(context, AbortSignal.any([context.stop, context.quit]));
    return prepared(await planUpdate(context, running, newerOf(images, wanted), options), ask);
  },
  ...asDeployment,
});

function newerOf(images: PulledImage[], wanted = images.map(({ image }) => image)): PinnedImage[] {
  const absent = wanted.find((name) => !images.some(({ image }) => image === name));
  if (absent) throw new Refusal(404, `The running release does not pull ${absent}.\n${describeImages(images)}`);
  const chosen = images.filter(({ image }) => wanted.includes(image));
  const newer = chosen.flatMap(({ image, status, digest, web }) =>
    status === 'newer' && digest ? { image, digest, web } : [],
  );
  if (newer.length === 0) throw new Refusal(409, `No newer image was found.\n${describeImages(chosen)}`);
  return newer;
}
