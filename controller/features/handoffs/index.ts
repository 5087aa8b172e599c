import type { Feature } from '../feature.ts';
import { handOff } from './hand-off.ts';
import { hubHandlers } from './hub-routes.ts';
import { listCodingMachines, listHandoffsCommand } from './list-commands.ts';
import { handlers } from './routes.ts';

/** Giving a code defect to a coding agent, through a HAPI Hub or as text. */
export const handoffsFeature = {
  commands: [listCodingMachines, handOff, listHandoffsCommand],
  handlers: [...handlers, ...hubHandlers],
} satisfies Feature;
