/** A tag can move. This finds out whether it has, and holds a release to the image that was approved for it. */
import type { ImageItem } from '../../contract/images.ts';
import { clipped } from '../../contract/text.ts';
import { withParameters } from '../../hosts/parameters.ts';
import imagesProgram from '../../remote/stack/images.sh';
import { answerSeconds } from './ask.ts';
import type { PinnedImage } from './release.ts';
import type { ComposeConfig } from './stack/compose-config.ts';

export interface PulledImage extends ImageItem {
  /** The web service runs it. */
  web: boolean;
}

const byDigest = ({ image, digest }: PinnedImage) => `${image}@${digest}`;

export const pinnedNames = (pins: PinnedImage[] = []): string => pins.map(byDigest).join(' ');

export function imagesScript(stack: string, pins: PinnedImage[] | undefined): string {
  return withParameters(imagesProgram, { stack, seconds: answerSeconds - 6, pinned: pinnedNames(pins) });
}

export function parseImages(printed: string): { release: number; images: PulledImage[] } {
  const [release, ...lines] = printed.trimEnd().split('\n');
  const images = lines.map((line): PulledImage => {
    const [image = '', serves, held = '', said = ''] = line.split('\t');
    const found = { image, web: Boolean(serves) };
    if (/^sha256:[\da-f]{64}$/.test(said))
      return { ...found, status: held.includes(`@${said}`) ? 'current' : 'newer', digest: said, problem: null };
    const cause = clipped(said.replace(/^ERROR: /, ''), 300) || 'Its registry did not answer in time.';
    const advice = /\b40[13]\b|authoriz|denied|credentials/i.test(said) ? ' (If it is private, check its login.)' : '';
    return { ...found, status: 'unknown', digest: null, problem: cause + advice };
  });
  return { release: Number(release), images };
}

/** A service that is built, or that runs an image which another builds, pulls nothing. */
export function pinImages(config: ComposeConfig, pins: PinnedImage[] = []): ComposeConfig {
  const built = Object.values(config.services).flatMap(({ build, image }) => (build && image) || []);
  const services = Object.entries(config.services).map(([name, service]) => {
    const pin = pins.find(({ image }) => image === service.image && !built.includes(image));
    return [name, pin ? { ...service, image: byDigest(pin) } : service];
  });
  return { ...config, services: Object.fromEntries(services) };
}
