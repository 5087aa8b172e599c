import { z } from 'zod';
import { type Answer, type Api, ProviderRefusal, readAnswer, send } from '../api.ts';

const failure = z.object({
  error: z.object({
    code: z.string(),
    message: z.string().default(''),
    details: z
      .object({ fields: z.array(z.object({ name: z.string(), messages: z.array(z.string()).default([]) })) })
      .catch({ fields: [] }),
  }),
});

const advice: Record<string, string> = {
  unauthorized: 'The token was deleted, or is mistyped. The owner replaces it in Settings.',
  token_readonly: 'The token is read-only. The owner replaces it in Settings with a Read & Write one.',
  rate_limit_exceeded: 'The project gets one more request each second, so try again in a minute.',
  locked: 'Another action is running on it. Wait for that to end.',
  protected: 'Its protection is on, which somebody chose. Ask the owner.',
  resource_limit_exceeded: 'The owner can ask Hetzner for a higher limit in its console.',
  resource_unavailable: 'Choose another type or location.',
  placement_error: 'Choose another type or location.',
  networks_overlap: 'Detach the server from its other network in Hetzner’s console.',
  must_be_unassigned: 'Unassign the address first.',
  incorrect_zone_mode: 'This is a secondary zone. Its records are changed at its primary name server.',
  deprecated_api_endpoint: 'Hetzner has removed this route. Datacenters, for one, gave way to /locations.',
};

/** `conflict` means that the resource changed during the request, which was therefore not carried out. */
const shouldRetry = ({ status, body }: Answer) =>
  status === 429 || failure.safeParse(body).data?.error.code === 'conflict';

/** The body of a success. */
export async function callHetzner(api: Api, method: string, path: string, body?: unknown): Promise<unknown> {
  const answer = await send(api, { method, path, body }, shouldRetry);
  if (answer.status < 300) return answer.body;
  const error = failure.safeParse(answer.body).data?.error;
  if (!error)
    throw new ProviderRefusal(
      answer,
      '',
      `${api.baseUrl} answered HTTP ${answer.status}, and not as Hetzner does. Check the base URL and the path.`,
    );
  const fields = error.details.fields.map(({ name, messages }) => `; ${name}: ${messages.join(', ')}`).join('');
  const said = `Hetzner refused it with HTTP ${answer.status} (${error.code}): ${error.message}${fields}.`;
  throw new ProviderRefusal(answer, error.code, `${said} ${advice[error.code] ?? ''}`.trim());
}

export async function getHetzner<Schema extends z.ZodType>(
  api: Api,
  path: string,
  schema: Schema,
): Promise<z.output<Schema>> {
  return readAnswer(api, schema, await callHetzner(api, 'GET', path));
}

const paged = z.looseObject({ meta: z.object({ pagination: z.object({ next_page: z.int() }) }) });
const mostPages = 40;

/** A list with its later pages joined on. If there are too many, `meta` still names the next. */
export async function getAllPages(api: Api, path: string): Promise<unknown> {
  let whole = await callHetzner(api, 'GET', path);
  for (let pages = 1; pages < mostPages; pages++) {
    const soFar = paged.safeParse(whole).data;
    if (!soFar) break;
    const next = await getHetzner(
      api,
      `${path}${path.includes('?') ? '&' : '?'}page=${soFar.meta.pagination.next_page}`,
      z.looseObject({}),
    );
    whole = Object.fromEntries(
      Object.entries(next).map(([name, value]) => [
        name,
        Array.isArray(value) ? [soFar[name] ?? [], value].flat() : value,
      ]),
    );
  }
  return whole;
}

/** Every item of a list. Hetzner names a list's field after the end of its path. */
export async function listHetzner<Item extends z.ZodType>(
  api: Api,
  path: string,
  item: Item,
  query: Record<string, string> = {},
): Promise<z.output<Item>[]> {
  const name = path.slice(path.lastIndexOf('/') + 1);
  const body = await getAllPages(api, `${path}?${new URLSearchParams({ ...query, per_page: '50' })}`);
  return readAnswer(api, z.object({ [name]: z.array(item) }), body)[name] ?? [];
}
