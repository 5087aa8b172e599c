import { parseInput, secretName } from '../../contract/inputs.ts';
import { Refusal } from '../../contract/refusal.ts';
import { secretRoutes } from '../../contract/routes/secrets.ts';
import { decodeSaved } from '../../contract/text.ts';
import type { RouteRequest } from '../../http/route.ts';
import { answerCards } from '../../operator/cards.ts';
import { listSecrets } from '../../store/secrets.ts';
import { parseEnvFile } from '../../vault/env-file.ts';
import { generateSecret } from '../../vault/generate.ts';
import type { Backend } from '../feature.ts';
import { applicationOf, handle } from '../feature.ts';

export const handlers = [
  handle(secretRoutes.list, (request, backend) => ({
    secrets: listSecrets(backend.store, applicationOf(request, backend).id),
  })),
  handle(secretRoutes.reveal, (request, backend) => ({ value: storedSecret(request, backend).value })),
  handle(secretRoutes.save, async (request, backend) => {
    const name = parseInput(secretName, request.params.name);
    const { value } = await request.body();
    storeSecrets(backend, applicationOf(request, backend).id, new Map([[name, value]]));
  }),
  handle(secretRoutes.remove, (request, backend) => {
    const { applicationId, name } = storedSecret(request, backend);
    backend.vault.remove(applicationId, name);
    backend.store.announce({ topic: 'application', applicationId });
  }),
  handle(secretRoutes.generate, (request, backend) => {
    const { id } = applicationOf(request, backend);
    const name = parseInput(secretName, request.params.name);
    if (backend.vault.get(id, name) !== undefined)
      throw new Refusal(409, `${name} already has a value, which a database may depend on. Remove it first.`);
    storeSecrets(backend, id, new Map([[name, generateSecret()]]));
  }),
  handle(secretRoutes.import, async (request, backend) => {
    const file = await request.body();
    const { id } = applicationOf(request, backend);
    const values = parseEnvFile('text' in file ? file.text : decodeSaved(Buffer.from(file.base64, 'base64')));
    const before = new Set(listSecrets(backend.store, id).map(({ name }) => name));
    storeSecrets(backend, id, values);
    const names = [...values.keys()];
    return {
      added: names.filter((name) => !before.has(name)),
      replaced: names.filter((name) => before.has(name)),
      unexpanded: names.filter((name) => /\$\{[A-Za-z_]\w*[}:?+-]/.test(values.get(name) ?? '')),
    };
  }),
];

/** Stores all or none, and answers the cards that asked for any of them. */
function storeSecrets({ store, vault, operator }: Backend, applicationId: string, values: Map<string, string>): void {
  store.write(() => {
    for (const [name, value] of values) {
      vault.put(applicationId, name, value);
      answerCards(store, operator, applicationId, { kind: 'secret', name }, `The owner stored the secret ${name}.`);
    }
    store.announce({ topic: 'application', applicationId });
  });
}

function storedSecret(
  request: RouteRequest<typeof secretRoutes.reveal>,
  backend: Backend,
): { applicationId: string; name: string; value: string } {
  const { id } = applicationOf(request, backend);
  const name = parseInput(secretName, request.params.name);
  const value = backend.vault.get(id, name);
  if (value === undefined) throw new Refusal(404, `This application has no secret named ${name}.`);
  return { applicationId: id, name, value };
}
