import { z } from 'zod';
import { pagePath } from '../../../controller/contract/addresses.ts';
import type { AppsResult } from '../../../controller/contract/mcp.ts';
import { listApplications } from '../../client/applications.ts';
import { defineTool, readsOnly, type ToolCall } from '../tool.ts';

export const apps = defineTool({
  name: 'hallvi_apps',
  title: 'List applications',
  description:
    "Lists the owner's applications with their recorded condition, and the Hallvi page of each. It inspects no server.",
  input: z.object({}),
  annotations: readsOnly,
  run: (_input, call) => list(call),
});

export const open = defineTool({
  name: 'hallvi_open',
  title: 'Hallvi',
  description:
    "Shows the owner Hallvi's panel, in a host that supports MCP Apps. It returns the same list as hallvi_apps.",
  input: z.object({}),
  annotations: readsOnly,
  meta({ panel }) {
    const { resourceUri } = panel.current();
    if (!resourceUri) return undefined;
    return { ui: { resourceUri }, 'openai/ui': { entrypoints: [{ type: 'global' }, { type: 'thread' }] } };
  },
  run: (_input, call) => list(call),
});

export const reloadUi = defineTool({
  name: 'hallvi_reload_ui',
  title: 'Reload the panel',
  description:
    'Reads the installed panel.html again and tells this connection. It sends Pi nothing and restarts nothing.',
  input: z.object({}),
  annotations: readsOnly,
  async run(_input, { panel, announcePanel }) {
    const changed = panel.reload();
    await announcePanel();
    const message = changed
      ? 'The new panel is loaded. A panel that is already open stays as it is: call hallvi_open again.'
      : 'The installed panel is the one already loaded.';
    return { changed, ...panel.current(), message };
  },
});

async function list({ controller, uiUrl, panel, signal }: ToolCall): Promise<AppsResult> {
  const applications = await listApplications(controller, signal);
  return {
    controller,
    ui: panel.current(),
    page: `${uiUrl}/`,
    applications: applications.map((each) => ({ ...each, page: uiUrl + pagePath(each.id, each.mainChatId) })),
  };
}
