import type { Feature } from '../feature.ts';
import { handOff, listCodingMachines, listHandoffsCommand } from './commands.ts';
import { hubHandlers } from './hub-routes.ts';
import { handlers } from './routes.ts';

/** Giving a code defect to a coding agent, through a HAPI Hub or as text. */
export const handoffsFeature = {
  commands: [listCodingMachines, handOff, listHandoffsCommand],
  handlers: [...handlers, ...hubHandlers],
} satisfies Feature;
