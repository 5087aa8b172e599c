import fc from 'fast-check';
import { expect, test } from 'vitest';
import { appLink, placeOfAppLink } from '../../../controller/contract/app-link.ts';

const chat = '33ab535f-ba87-4103-9f8b-a19e5fc78545';
const card = '7c1f0e52-6a0d-4d5b-9b53-0c8f4f1d2a77';

test.each([
  [`/applications/a1?chat=${chat}`, `/applications/a1?chat=${chat}`],
  [`/applications/a1?chat=${chat}&card=${card}`, `/applications/a1?chat=${chat}&card=${card}`],
  [`/applications/a1?chat=${chat}&card=other`, `/applications/a1?chat=${chat}`],
  ['/settings/model/', '/settings/model'],
  [`/applications/a1?approve=1&chat=${chat}#link=code`, `/applications/a1?chat=${chat}`],
  ['/applications/a1?chat=other', '/applications/a1'],
  ['', '/'],
  ['/api/owner/overview', '/'],
  ['/applications/../api/owner/overview', '/'],
  ['@example.test/', '/'],
  ['//example.test/', '/'],
])('a link to "%s" shows %s', (place, shown) => {
  expect(placeOfAppLink(appLink(place))).toBe(shown);
});

test('no link leads off the controller’s screens, or carries a fragment', () => {
  const piece = fc.oneof(fc.constantFrom('/', '/api', '..', '@', '\\', '#', '?', '%2e', 'chat=', chat), fc.string());
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const { origin, pathname, hash } = new URL(`http://127.0.0.1:1${placeOfAppLink(appLink(pieces.join('')))}`);
      expect([origin, hash]).toEqual(['http://127.0.0.1:1', '']);
      expect(pathname).not.toMatch(/^\/api(\/|$)/);
    }),
    { seed: 4, numRuns: 500 },
  );
});
