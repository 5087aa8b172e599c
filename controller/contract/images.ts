/** The images that an application pulls, and its logins to their registries. */

import { z } from 'zod';
import { labelled } from './field-labels.ts';
import { oneLine } from './inputs.ts';

export interface ImageItem {
  /** As the Compose file names it. */
  image: string;
  status: 'current' | 'newer' | 'unknown';
  /** What the registry has under that name. */
  digest: string | null;
  problem: string | null;
}

/** What the registries said about one release's images. */
export interface ImageCheck {
  release: number;
  checkedAt: string;
  images: ImageItem[];
}

export interface RegistryUser {
  registry: string;
  user: string;
}

export interface Images {
  /** Null until those of the running release have been checked. */
  check: ImageCheck | null;
  /** Whether an update would back the data up first. Null if there is no data. */
  backsUp: boolean | null;
  logins: RegistryUser[];
}

export const registryLoginInput = labelled(
  { password: 'Token or password' },
  z.object({
    registry: oneLine(300)
      .transform((text) => text.toLowerCase().replace(/^https?:\/\/|\/.*/g, ''))
      .transform((host) => (/^((index|registry-1)\.docker\.io|hub\.docker\.com)$/.test(host) ? 'docker.io' : host))
      .refine(
        (host) => /^[a-z\d][a-z\d.-]*(:\d{1,5})?$/.test(host),
        'Give its host name, such as ghcr.io or docker.io',
      ),
    user: oneLine(200).regex(/^[^\s:]+$/, 'A user name has no space or colon'),
    password: oneLine(8_000),
  }),
);
