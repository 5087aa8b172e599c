import {
  type ConnectionInput,
  connectionInput,
  type ProviderName,
  providerNames,
  providers,
} from '../../contract/connections.ts';
import { parseInput } from '../../contract/inputs.ts';
import { Refusal } from '../../contract/refusal.ts';
import { connectionRoutes } from '../../contract/routes/connections.ts';
import { connectProvider, disconnect, listConnections } from '../../providers/connections.ts';
import { readGhLogin } from '../../providers/github/token.ts';
import type { Backend } from '../feature.ts';
import { handle } from '../feature.ts';

function providerOf({ params }: { params: { provider: string } }): ProviderName {
  const provider = providerNames.find((name) => name === params.provider);
  if (!provider) throw new Refusal(404, `Hallvi connects to ${providerNames.join(', ')} only.`);
  return provider;
}

async function connect(
  { signal }: { signal: AbortSignal },
  backend: Backend,
  provider: ProviderName,
  input: ConnectionInput,
) {
  await connectProvider(backend, provider, input, signal);
  return listConnections(backend.store)[provider];
}

export const handlers = [
  handle(connectionRoutes.list, (_request, { store }) => listConnections(store)),
  handle(connectionRoutes.connect, async (request, backend) =>
    connect(request, backend, providerOf(request), await request.body()),
  ),
  handle(connectionRoutes.disconnect, (request, backend) => disconnect(backend, providerOf(request))),
  handle(connectionRoutes.useGhLogin, async (request, backend) => {
    const { baseUrl = providers.github.baseUrl } = await request.body();
    const token = await readGhLogin(baseUrl, backend.env);
    return connect(request, backend, 'github', parseInput(connectionInput, { token, baseUrl }));
  }),
];
