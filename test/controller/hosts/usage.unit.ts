import { expect, test } from 'vitest';
import { readLoad } from '../../../controller/hosts/usage.ts';

test.each([
  ['Linux', '4\n0.52 1.58 0.59 1/467 12345\n', { cores: 4, average: 1.58 }],
  ['macOS', '10\n{ 2.10 1.95 1.80 }\n', { cores: 10, average: 1.95 }],
  ['a system that has neither', 'sh: nproc: not found\nsh: sysctl: not found\n', null],
])('the load of %s', (_, printed, load) => expect(readLoad(printed)).toEqual(load));
