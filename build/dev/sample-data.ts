import { randomUUID } from 'node:crypto';
import type { AppItem } from '../../controller/contract/wire.ts';

/** Three applications on this computer: one with history and a healthy address, one that waits, and the sample. */
export async function addSampleData(controller: string, token: string, healthyAddress: string): Promise<void> {
  async function owner(method: string, path: string, body: object = {}): Promise<AppItem> {
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${controller}/api/owner${path}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.json();
  }
  const add = (name: string, permissionMode: string) =>
    owner('POST', '/applications', { name, permissionMode, host: { kind: 'local' } });
  const send = ({ id, mainChatId }: AppItem, message: string) =>
    owner('POST', `/applications/${id}/chats/${mainChatId}/messages`, { message, requestKey: randomUUID() });

  const shop = await add('Shop', 'bypass');
  await owner('PATCH', `/applications/${shop.id}`, { address: healthyAddress });
  for (const name of ['DATABASE_PASSWORD', 'SESSION_KEY'])
    await owner('POST', `/applications/${shop.id}/secrets/${name}/generate`);
  await owner('PUT', `/applications/${shop.id}/variables/DOMAIN`, { value: 'shop.example.com' });
  for (const message of ['/run uptime', '/run ls /var/lib/shop', '/check']) await send(shop, message);

  await send(await add('Blog', 'always-ask'), '/run df -h /');
  await owner('PUT', '/sample');
}
