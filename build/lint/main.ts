// The part of `npm run lint` that Biome cannot do.
import { globSync } from 'node:fs';
import { checkImports } from './layers.ts';
import { checkRemotePrograms } from './remote.ts';

const faults = [
  ...checkImports('.', globSync('{controller,cli,electron,renderer}/**/*.{ts,tsx}')),
  ...checkRemotePrograms('controller/remote'),
];
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
