// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Compose's variables
import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { templateAddresses } from '../../../../controller/features/releases/recipe/template-values.ts';
import { generateValues } from '../../../../controller/runtime/compose/recipe/coolify/generate.ts';
import { resolveRecipe } from '../../../../controller/runtime/compose/recipe/resolve.ts';
import { surveyCommit } from '../../../../controller/runtime/compose/recipe/survey.ts';
import { writeCommit } from '../../../support/compose-projects.ts';
import { shopTemplate } from '../../../support/coolify-template.ts';

const commit = (text, files) => writeCommit({ 'compose.yaml': text, ...files });
const resolve = (text, values = {}, files = {}) => resolveRecipe(commit(text, files), {}, values);
const read = async (text, values = {}) => (await surveyCommit(commit(text), {}, values)).reading;
const lone = (service) => JSON.stringify({ services: { shop: { image: 'shop', exclude_from_hc: false, ...service } } });

test('a template gives its endpoints, its inline files and what is to be generated', async () => {
  const { template, ...recipe } = await resolve(shopTemplate);
  expect(recipe).toMatchObject({ service: 'shop', port: 3000, endpoints: [{ service: 'api', port: 3000 }] });
  expect(template.generates.sort()).toEqual(['SERVICE_PASSWORD_DB', 'SERVICE_USER_DB']);
  expect(template.files).toContainEqual({ path: 'etc/greeting', content: 'greeting = $NOT_A_VARIABLE\n' });
  expect(template.files[0].content).not.toMatch(/exclude_from_hc|is_directory|NOT_A_VARIABLE/);
});

test('a default holds in every service, and the owner’s value wins', async () => {
  const values = { SERVICE_USER_DB: 'me', SERVICE_PASSWORD_DB: 'pw' };
  const { config, missing } = await read(shopTemplate, values);
  expect(config.services.shop.environment).toMatchObject({ DATABASE: 'postgres://me:pw@db/orders', PRICE: '$5' });
  expect(config.services.db.environment.DB_POOL).toBe('5');
  expect(missing).toEqual([]);
  const renamed = await read(shopTemplate, { ...values, DB_NAME: 'sales' });
  expect(renamed.config.services.shop.environment.DATABASE).toBe('postgres://me:pw@db/sales');
  expect((await read(lone({ environment: ['A=${A:?}'] }))).missing).toMatchObject([{ name: 'A', required: true }]);
});

test.each([
  ['JWT_SECRET', ':?Set JWT_SECRET in .env'],
  ['API_KEY', '?hunter2'],
  ['SITE', ':?Bitte eine Adresse angeben'],
  ['SITE', ':?required'],
  ['SITE', ':?SITE'],
])('%s with "%s" is missing, and does not get that as its value', async (name, rest) => {
  const text = lone({ environment: [`A=\${${name}${rest}}`, `B=$${name}`] });
  await expect(resolve(text)).rejects.toThrow(`needs a value for ${name} (${rest.replace(/^:?\?/, '')})`);
  expect((await read(text, { [name]: 'mine' })).config.services.shop.environment).toEqual({ A: 'mine', B: 'mine' });
});

test('what follows "?" is a default where it is plainly a value', async () => {
  const environment = ['A=${TZ:?UTC}', 'B=${CRON:?0 0 * * *}', 'C=${KEY:?${SERVICE_PASSWORD_64_A}}'];
  const { config } = await read(lone({ environment }), { SERVICE_PASSWORD_64_A: 'pw' });
  expect(config.services.shop.environment).toEqual({ A: 'UTC', B: '0 0 * * *', C: 'pw' });
});

test('a password’s name alone makes no template, unless a database takes it or it ran as one', async () => {
  const web = { image: 'shop', environment: ['PW=${SERVICE_PASSWORD_SMTP}'] };
  const plain = JSON.stringify({ services: { web } });
  await expect(resolve(plain)).rejects.toThrow('needs a value for SERVICE_PASSWORD_SMTP');
  expect((await resolve(plain, { SERVICE_PASSWORD_SMTP: 'mine' })).template).toBeUndefined();

  const db = { image: 'postgres:17', environment: ['POSTGRES_PASSWORD=$SERVICE_PASSWORD_DB'] };
  const deployed = await resolve(JSON.stringify({ services: { web, db } }));
  expect(deployed.template.generates).toContain('SERVICE_PASSWORD_DB');
  expect((await resolveRecipe(commit(plain), {}, {}, [], deployed)).template.path).toBe('compose.yaml');
});

test('what has a value, stored or committed, is not generated', async () => {
  const { template } = await resolve(shopTemplate, { SERVICE_USER_DB: 'me' }, { '.env': 'SERVICE_PASSWORD_DB=old' });
  expect(template.generates).toEqual([]);
});

test('an address is the endpoint’s private link until it has a domain', async () => {
  const recipe = await resolve(shopTemplate);
  const place = { linkPort: 20_001, domains: [], links: [{ service: 'api', port: 3000, linkPort: 20_002 }] };
  expect(templateAddresses(recipe, place)).toMatchObject({
    SERVICE_URL_SHOP: 'http://127.0.0.1:20001',
    SERVICE_FQDN_SHOP: '127.0.0.1:20001',
    SERVICE_URL_API: 'http://127.0.0.1:20002',
  });
  const api = { name: 'shop.example', path: '/api', endpoint: { service: 'api', port: 3000 } };
  expect(templateAddresses(recipe, { ...place, domains: [api, { name: 'shop.example' }] })).toMatchObject({
    SERVICE_URL_SHOP_3000: 'https://shop.example',
    SERVICE_FQDN_SHOP: 'shop.example',
    SERVICE_URL_API: 'https://shop.example/api',
  });
});

test('a worker with a copy of the settings is no endpoint, and a listed template with no address has none', async () => {
  const service = { image: 'shop', environment: ['SERVICE_FQDN_SHOP_81'] };
  const copied = await resolve(JSON.stringify({ services: { shop: service, jobs: service } }));
  expect(copied).toMatchObject({ service: 'shop', port: 81, endpoints: [] });
  const listed = '# documentation: a\n# slogan: b\nservices: {game: {image: game, ports: ["7777:7777"]}}';
  expect(await resolve(listed)).toMatchObject({ service: 'game', http: false });
});

test.each([['SERVICE_URL_AUTH=http://auth'], ['A=${SERVICE_USER_NAME}'], ['A=${SERVICE_PASSWORD_DB:-dev}']])(
  'a plain Compose file with %s stays one',
  async (setting) => {
    const text = JSON.stringify({ services: { web: { image: 'shop', environment: [setting] } } });
    expect(await resolve(text)).toMatchObject({ composeFiles: ['compose.yaml'], template: undefined });
  },
);

test.each(['/etc/cron.d/job', '../../job', '.', '${HOME}/job'])(
  'inline content for %s stays in the release',
  async (source) => {
    const { template } = await resolve(lone({ volumes: [{ type: 'bind', source, target: '/../job', content: 'x' }] }));
    expect(template.files[1].path).toBe('hallvi-files/shop/job');
  },
);

test('a list may be merged, a long number stays whole, and any name is a volume’s', async () => {
  const { config, problems } = await read(`x-common: &common [A=1]
services:
  shop:
    image: shop
    volumes: [data/uploads:/up, "\${STORE}:/store"]
    environment:
      <<: *common
      SERVICE_URL_SHOP_81:
  bot: { image: bot, environment: { CHANNEL: 1234567890123456789 } }`);
  expect(config.services.shop.environment.A).toBe('1');
  expect(config.services.bot.environment.CHANNEL).toBe('1234567890123456789');
  expect([Object.keys(config.volumes), problems]).toEqual([['data-uploads', 'store'], []]);
});

test('defaults that multiply are refused', async () => {
  const environment = Array.from({ length: 9 }, (_, at) => `V${at}=\${V${at}:-${`$V${at + 1} `.repeat(9)}}`);
  await expect(resolve(lone({ environment }))).rejects.toThrow('refer to too many others');
});

test.each([
  ['SERVICE_PASSWORD_A', /^(?=.*\d)(?=.*[A-Z])[a-z][a-zA-Z\d]{31}$/],
  ['SERVICE_PASSWORD_64_A_B', /^[a-zA-Z\d]{64}$/],
  ['SERVICE_PASSWORDWITHSYMBOLS_A', /^(?=.*[^a-zA-Z\d]).{32}$/],
  ['SERVICE_BASE64_128_A', /^[a-zA-Z\d]{128}$/],
  ['SERVICE_REALBASE64_A', /^[\w+/]{43}=$/],
  ['SERVICE_HEX_64_A', /^[\da-f]{64}$/],
  ['SERVICE_USER_A', /^[a-z]{16}$/],
])('%s has its form, and differs each time', (name, form) => {
  const [first, second] = [1, 2].map(() => generateValues([name], () => undefined)[name]);
  expect(first).toMatch(form);
  expect(second).not.toBe(first);
});

test('Supabase’s keys are signed with the password that is generated for them', async () => {
  const { template } = await resolve(lone({ environment: ['KEY=$SERVICE_SUPABASEANON_KEY'] }));
  const values = generateValues(template.generates, () => undefined);
  const [header, claims, signature] = values.SERVICE_SUPABASEANON_KEY.split('.');
  expect(createHmac('sha256', values.SERVICE_PASSWORD_JWT).update(`${header}.${claims}`).digest('base64url')).toBe(
    signature,
  );
  expect(JSON.parse(Buffer.from(claims, 'base64url'))).toMatchObject({ iss: 'supabase', role: 'anon' });
});
