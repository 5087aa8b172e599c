/** The panel's side of MCP Apps: JSON-RPC over postMessage with the page that frames it. */
import { create } from 'zustand';
import type { ToolError } from '../../controller/contract/mcp.ts';
import { messageOf } from '../../controller/contract/refusal.ts';
import { version } from '../../controller/contract/version.ts';

interface HostContext {
  theme?: 'light' | 'dark';
}

interface Message {
  id?: number | string;
  method?: string;
  params?: HostContext;
  result?: unknown;
  error?: { code: number; message: string };
}

interface Host {
  state: 'connecting' | 'connected' | 'closed';
  opensLinks: boolean;
  problem: string | null;
}

const protocolVersion = '2026-01-26';
const answerTimeoutMs = 60_000;
const methodNotFound = -32_601;
const awaited = new Map<Message['id'], (answer: Message) => void>();
let lastId = 0;

export const useHost = create<Host>(() => ({ state: 'connecting', opensLinks: false, problem: null }));

export function connectToHost(): void {
  addEventListener('message', ({ source, data }) => source === parent && data?.jsonrpc === '2.0' && receive(data));
  // The frame may not open a window, so a link in Pi's words goes through the host.
  addEventListener('click', (event) => {
    const link = (event.target as Element).closest('a');
    if (!link) return;
    event.preventDefault();
    void openLink(link.href);
  });
  initialize().catch((error) => useHost.setState({ problem: messageOf(error) }));
}

/** A tool's structured result, which may report work that failed. A refusal rejects, with a sentence to show. */
export async function callTool<Result>(name: string, input: object = {}): Promise<Result> {
  const { structuredContent } = await request<{ structuredContent?: Result & { error?: ToolError } }>('tools/call', {
    name,
    arguments: input,
  });
  if (structuredContent && !structuredContent.error) return structuredContent;
  throw new Error(structuredContent?.error?.message ?? `The host could not call ${name}.`);
}

/** Says whether the host opened it. */
export function openLink(url: string): Promise<boolean> {
  return request<{ isError?: boolean }>('ui/open-link', { url }).then(
    ({ isError }) => !isError,
    () => false,
  );
}

async function initialize(): Promise<void> {
  const { hostCapabilities, hostContext } = await request<{
    hostCapabilities?: { openLinks?: object };
    hostContext?: HostContext;
  }>('ui/initialize', { protocolVersion, appInfo: { name: 'hallvi', version }, appCapabilities: {} });
  followTheme(hostContext);
  send({ method: 'ui/notifications/initialized' });
  useHost.setState({ state: 'connected', opensLinks: Boolean(hostCapabilities?.openLinks) });
  new ResizeObserver(() =>
    send({ method: 'ui/notifications/size-changed', params: { height: Math.ceil(document.body.offsetHeight) } }),
  ).observe(document.body);
}

function receive(message: Message): void {
  const { id, method, params } = message;
  if (!method) awaited.get(id)?.(message);
  else if (method === 'ui/notifications/host-context-changed') followTheme(params);
  else if (method === 'ui/resource-teardown' || method === 'ping') {
    if (method !== 'ping') useHost.setState({ state: 'closed' });
    send({ id, result: {} });
  } else if (id !== undefined) send({ id, error: { code: methodNotFound, message: `The panel has no ${method}.` } });
}

function request<Result>(method: string, params: object): Promise<Result> {
  const id = ++lastId;
  return new Promise((resolve, reject) => {
    const finish = ({ result, error }: Message) => {
      clearTimeout(timer);
      awaited.delete(id);
      if (error) reject(new Error(error.message));
      else resolve(result as Result);
    };
    const timer = setTimeout(finish, answerTimeoutMs, { error: { message: 'The host did not answer the panel.' } });
    awaited.set(id, finish);
    send({ id, method, params });
  });
}

function send(message: object): void {
  // A sandboxed frame is not told its host's origin.
  parent.postMessage({ jsonrpc: '2.0', ...message }, '*');
}

let darkRules: CSSMediaRule[] | undefined;

/** Hallvi's tokens follow the system's theme, and a host may have its own. */
function followTheme({ theme }: HostContext = {}): void {
  if (!theme) return;
  darkRules ??= [...document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule): rule is CSSMediaRule => rule instanceof CSSMediaRule && rule.conditionText.includes('dark'));
  for (const rule of darkRules) rule.media.mediaText = theme === 'dark' ? 'all' : 'not all';
  document.documentElement.style.colorScheme = theme;
}
