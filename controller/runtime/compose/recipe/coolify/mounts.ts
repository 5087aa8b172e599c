/** A template's mounts, in Compose's own terms. */
import { join } from 'node:path/posix';
import type { Recipe } from '../../../../contract/recipe.ts';
import { escapeDollars } from '../../stack/mounts.ts';
import { asMapping, asText, type Mapping } from '../reader/values.ts';
import type { Defaults } from './defaults.ts';
import { mountKeys } from './parse.ts';

interface Translated {
  mount: unknown;
  /** The named volume, which a template need not declare. */
  volume?: string;
  /** What its `content` becomes. The path starts at the template's folder. */
  file?: NonNullable<Recipe['files']>[number];
}

export function translateMount(service: string, mount: unknown, defaults: Defaults): Translated {
  return typeof mount === 'string' ? shortMount(mount, defaults) : longMount(service, asMapping(mount));
}

/** In a template `~` is the application's own folder. */
const besideTemplate = (source: string) => source.replace(/^~/, '.');

/** Whatever does not start as a path does is a volume, even `data/uploads`. */
const volumeName = (source: string) => source.replace(/\/+$/, '').replace(/[^\w.-]+/g, '-');

function shortMount(text: string, defaults: Defaults): Translated {
  const [, variable, rest] = /^\$\{(\w+)\}(:.*)/.exec(text) ?? [];
  if (variable && !defaults.has(variable) && !['PWD', 'HOME'].includes(variable)) {
    const volume = variable.toLowerCase().replaceAll('_', '-');
    return { mount: `\${${variable}:-${volume}}${rest}`, volume };
  }
  const [, name, target] = /^(\w[^:$]*)(:.*)/.exec(text) ?? [];
  if (name) return { mount: volumeName(name) + target, volume: volumeName(name) };
  return { mount: besideTemplate(text), volume: /^\$\{\w+:?-(\w[\w.-]*)\}:/.exec(text)?.[1] };
}

function longMount(service: string, written: Mapping): Translated {
  // Coolify passes over `mode`, which Compose would refuse.
  const mount = Object.fromEntries(Object.entries(written).filter(([key]) => ![...mountKeys, 'mode'].includes(key)));
  const source = besideTemplate(asText(mount.source));
  if (mount.type === 'volume') return { mount, volume: source };
  if (mount.type !== 'bind') return { mount };
  if (written.content === undefined || written.content === null)
    return { mount: { ...mount, source, bind: { create_host_path: true, ...asMapping(mount.bind) } } };

  // Hallvi writes only inside a release, wherever the template wants the file.
  const isInside = /^[^/$][^$]*$/.test(source) && !/^\.(\.|\/?$)/.test(join(source));
  const path = isInside ? join(source) : join('hallvi-files', join('/', service), join('/', asText(mount.target)));
  return { mount: { ...mount, source: escapeDollars(`./${path}`) }, file: { path, content: asText(written.content) } };
}
