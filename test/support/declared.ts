/** The commands and routes that the features declare, as lists. */
import { ownerPrefix } from '../../controller/contract/route.ts';
import { commands, handlers } from '../../controller/features/index.ts';
import { slashWords } from '../../controller/operator/slash.ts';

const routes = handlers.map(({ route }) => route);

export { commands as tools, ownerPrefix };
export const builtInNames = slashWords(commands);
export const openRoutes = routes.filter(({ open }) => open);
/** Their paths are those after `ownerPrefix`. */
export const ownerRoutes = routes
  .filter(({ open }) => !open)
  .map((route) => ({ ...route, path: route.path.replace(ownerPrefix, '') }));
