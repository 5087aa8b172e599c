import { randomBytes } from 'node:crypto';
import { pageOf, refusal, startFake } from './fake.ts';

const cloudflareError = (status, code, message, more) =>
  refusal(status, { success: false, errors: [{ code, message, ...more }], messages: [], result: null });
const newId = () => randomBytes(16).toString('hex');
const success = (result, more) => ({ success: true, errors: [], messages: [], result, ...more });

export async function startCloudflare() {
  const secret = () => randomBytes(30).toString('base64url');
  const tokens = {
    token: secret(),
    accountToken: `cfat_${secret()}`,
    readOnlyToken: secret(),
    expiredToken: secret(),
    globalKey: randomBytes(19).toString('hex').slice(1),
  };
  const zones = [];

  function list(all, query) {
    const { page, size, pages, items } = pageOf(all, query, 20);
    return success(items, {
      result_info: { page, per_page: size, count: items.length, total_count: all.length, total_pages: pages },
    });
  }
  const zoneOf = (id) => zones.find((zone) => zone.id === id);

  const fake = await startFake('cloudflare', {
    prefix: '/client/v4',
    notFound: cloudflareError(404, 7003, 'No route for that URI'),
    invalid: () => cloudflareError(400, 9207, 'Request body is invalid.'),
    admit(token, asked) {
      asked.expired = token === tokens.expiredToken;
      if (token === tokens.globalKey)
        throw cloudflareError(400, 6003, 'Invalid request headers', {
          error_chain: [{ code: 6111, message: 'Invalid format for Authorization header' }],
        });
      const known = Object.values(tokens).includes(token);
      if (asked.line.endsWith('/verify')) {
        if (!known || token === tokens.accountToken) throw cloudflareError(401, 1000, 'Invalid API Token');
      } else if (!known || asked.expired) throw cloudflareError(403, 9109, 'Invalid access token');
      if (token === tokens.readOnlyToken && !asked.line.startsWith('GET'))
        throw cloudflareError(403, 10000, 'Authentication error');
    },
    handlers: {
      'GET /user/tokens/verify': ({ expired }) => success({ id: newId(), status: expired ? 'expired' : 'active' }),
      'GET /zones': ({ query }) =>
        list(
          zones.filter(({ name }) => name === (query.name ?? name)).map(({ records: _, ...zone }) => zone),
          query,
        ),
      'GET /zones/{zone_id}/dns_records': ({ query }, id) =>
        list(
          zoneOf(id).records.filter(({ name }) => name === (query['name.exact'] ?? name)),
          query,
        ),
      'POST /zones/{zone_id}/dns_records/batch'({ body: { deletes = [], posts = [] } }, id) {
        const zone = zoneOf(id);
        const gone = zone.records.filter((record) => deletes.some((each) => each.id === record.id));
        if (gone.length < deletes.length) throw cloudflareError(404, 81044, 'Record does not exist.');
        const kept = zone.records.filter((record) => !gone.includes(record));
        for (const { name, type, content } of posts) {
          const beside = kept.filter((record) => record.name === name && /^(A|AAAA|CNAME)$/.test(record.type));
          if (beside.some((record) => record.content === content))
            throw cloudflareError(400, 81058, 'An identical record already exists.');
          if (beside.some((record) => record.type === 'CNAME' || type === 'CNAME'))
            throw cloudflareError(400, 81053, 'An A, AAAA, or CNAME record with that host already exists.');
        }
        const made = posts.map((record) => ({ id: newId(), ...record }));
        zone.records = [...kept, ...made];
        return success({ deletes: gone, posts: made });
      },
    },
  });

  return Object.assign(fake, tokens, {
    zones,
    /** Each of `records` is a whole name, a type, a value and whether it is proxied. */
    addZone(name, records = [], status = 'active') {
      const held = records.map(([name, type, content, proxied = false]) => ({
        id: newId(),
        name,
        type,
        content,
        proxied,
        ttl: 1,
      }));
      zones.push({
        id: newId(),
        name,
        status,
        name_servers: ['ada.ns.cloudflare.com', 'bob.ns.cloudflare.com'],
        records: held,
      });
    },
    records: () => zones.flatMap((zone) => zone.records.map(({ name, type, content }) => `${name} ${type} ${content}`)),
  });
}
