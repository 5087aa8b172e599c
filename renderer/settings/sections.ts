import type { ComponentType } from 'react';
import { DomainsSection } from '../access/DomainsSection.tsx';
import { AgentsScreen } from '../agents/AgentsScreen.tsx';
import { LedgerSection } from '../agents/LedgerSection.tsx';
import { DesktopSection } from '../desktop/DesktopSection.tsx';
import { SecretsKeySection } from '../desktop/SecretsKeySection.tsx';
import { ExportImportSection } from '../export-import/ExportImportSection.tsx';
import { HubSection } from '../hub/HubSection.tsx';
import { ModelScreen } from '../model/ModelScreen.tsx';
import { PhoneSection } from '../phone/PhoneSection.tsx';
import { AboutSection } from './AboutSection.tsx';
import { ConnectionsSection } from './ConnectionsSection.tsx';
import { LogsSection } from './LogsSection.tsx';
import { PassphraseSection } from './PassphraseSection.tsx';
import { WebhookSection } from './WebhookSection.tsx';

interface Section {
  /** Follows /settings. */
  path: string;
  title: string;
  /** Other words by which the command palette finds it. */
  keywords?: string;
  screen: ComponentType;
}

/** Hallvi's own settings, in the order of the side list. It opens at the first. */
export const groups: readonly { title: string; views: Section[] }[] = [
  {
    title: 'Accounts',
    views: [
      { path: '/model', title: 'Model', keywords: 'Pi API key ChatGPT Claude', screen: ModelScreen },
      { path: '/connections', title: 'Connections', keywords: 'Hetzner Cloudflare GitHub', screen: ConnectionsSection },
      { path: '/domains', title: 'Domains', keywords: 'DNS resolvers certificate authority', screen: DomainsSection },
    ],
  },
  {
    title: 'Coding agents',
    views: [
      { path: '/agents', title: 'Agents', keywords: 'MCP CLI', screen: AgentsScreen },
      { path: '/ledger', title: 'Ledger', screen: LedgerSection },
      { path: '/hapi', title: 'HAPI', keywords: 'Hub', screen: HubSection },
    ],
  },
  {
    title: 'Notifications',
    views: [
      { path: '/desktop', title: 'Desktop', keywords: 'notifications tray login', screen: DesktopSection },
      { path: '/webhook', title: 'Webhook', keywords: 'alerts ntfy Slack Discord Telegram', screen: WebhookSection },
      { path: '/phone', title: 'Phone', keywords: 'tunnel', screen: PhoneSection },
    ],
  },
  {
    title: 'Hallvi',
    views: [
      { path: '/passphrase', title: 'Passphrase', keywords: 'password', screen: PassphraseSection },
      { path: '/secrets-key', title: 'Secrets key', keywords: 'keyring', screen: SecretsKeySection },
      { path: '/moving', title: 'Export and import', keywords: 'move', screen: ExportImportSection },
      { path: '/logs', title: 'Logs', screen: LogsSection },
      { path: '/about', title: 'About', keywords: 'version', screen: AboutSection },
    ],
  },
];

export const sections: readonly Section[] = groups.flatMap(({ views }) => views);
