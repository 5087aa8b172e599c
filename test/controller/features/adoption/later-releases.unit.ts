import { expect, test } from 'vitest';
import { reasonToAsk, recipeRisks } from '../../../../controller/features/releases/approval/preview.ts';
import { reviewRecipe } from '../../../../controller/features/releases/recipe/review.ts';
import { resolveRecipe } from '../../../../controller/runtime/compose/recipe/resolve.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const overlay = `services:
  web:
    environment: { MODE: "\${WEB_MODE}" }
    volumes:
      - { type: bind, source: /srv/shop/data, target: /data }
      - { type: bind, source: /srv/shop/site.conf, target: /site.conf, read_only: true }
      - { type: bind, source: /srv/music, target: /music }
      - { type: volume, source: adopted-web-store, target: /store }
volumes: { adopted-web-store: { name: f00, external: true } }
`;

async function review(web, more = {}) {
  const service = { image: 'web', ports: ['127.0.0.1:8102:80'], ...web };
  const files = [
    { path: 'compose.yaml', content: JSON.stringify({ services: { web: service } }) },
    { path: 'compose.adopted.yaml', content: overlay },
  ];
  const [folder, values] = [scratchFolder(), { WEB_MODE: 'old' }];
  const recipe = { composeFiles: files.map(({ path }) => path), files, service: 'web', port: 80, ...more };
  return reviewRecipe(folder, await resolveRecipe(folder, recipe, values), values);
}

test('an adopted file that is as it was gets no warning', async () => {
  const volumes = ['./data:/data', './site.conf:/site.conf:ro', '../music:/music'];
  expect((await review({ environment: { MODE: 'old' }, volumes })).notes).toEqual([]);
});

test('each edit that would have no effect is named', async () => {
  const volumes = ['./other:/data', '../music:/music', './media:/media'];
  const [overruled, empty] = (await review({ environment: { MODE: 'edited' }, volumes, scale: 2 })).notes;
  expect(overruled.value.split('. ').slice(1, -1)).toEqual([
    'web does not get the value that they give for MODE',
    'web still mounts /srv/shop/data at /data',
    'web still mounts /srv/shop/site.conf at /site.conf, read-only',
    'web has one volume at /store for all its containers',
  ]);
  expect(empty.value).toContain('starts empty, for ./media of web.');
});

test('a port that is kept on loopback is not called open, and opening it asks', async () => {
  const kept = await review({}, { publicPorts: [8102] });
  const opened = await review({ ports: ['127.0.0.1:8102:80', '8102:80/udp'] }, { publicPorts: [8102] });
  expect(
    [kept, opened].map((recipe) => recipeRisks(recipe, null, true).filter(({ kind }) => kind === 'opens-port')),
  ).toEqual([[], [{ kind: 'opens-port', text: 'Opens port 8102 to the internet.' }]]);
  expect(reasonToAsk({ release: { recipe: opened }, replaces: { recipe: kept } })).toContain('opens a port');
});
