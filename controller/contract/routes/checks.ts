import { z } from 'zod';
import { labelled } from '../field-labels.ts';
import { optional, webAddress } from '../inputs.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication, ownerPrefix } from '../route.ts';
import type { ChartSpan, Health, ServerWatch, Uptime, Webhook, WebhookFormat } from '../watching.ts';
import { chartSpans, webhookFormats } from '../watching.ts';

const spanInput = z.object({ span: z.enum(Object.keys(chartSpans) as ChartSpan[]).default('24h') });
const webhook = z
  .object({ url: webAddress, format: z.enum(Object.keys(webhookFormats) as WebhookFormat[]) })
  .refine(
    ({ url, format }) => format !== 'telegram' || URL.parse(url)?.searchParams.get('chat_id'),
    'A Telegram address names the chat, as in https://api.telegram.org/botTOKEN/sendMessage?chat_id=12345.',
  );
const webhookLabels = { url: 'Webhook address', format: 'Kind' };
const webhookInput = labelled(webhookLabels, webhook);
const alertsInput = labelled(webhookLabels, webhook.safeExtend({ heartbeatUrl: optional(webAddress) }));

export const checkRoutes = {
  health: {
    method: 'GET',
    path: `${ownerApplication}/health`,
    query: spanInput,
    answer: json<Health>(),
    refreshOn: ['checks', 'application'],
  },
  uptime: { method: 'GET', path: `${ownerPrefix}/uptime`, answer: json<Uptime>(), refreshOn: ['checks'] },
  investigate: {
    method: 'POST',
    path: `${ownerApplication}/incidents/:incidentId/investigate`,
    status: 202,
    answer: json<{ requestKey: string }>(),
  },
  webhook: {
    method: 'GET',
    path: `${ownerPrefix}/webhook`,
    answer: json<{ webhook: Webhook | null }>(),
    refreshOn: ['settings'],
  },
  saveWebhook: { method: 'PUT', path: `${ownerPrefix}/webhook`, body: webhookInput },
  removeWebhook: { method: 'DELETE', path: `${ownerPrefix}/webhook` },
  serverWatch: {
    method: 'GET',
    path: `${ownerApplication}/alerts`,
    answer: json<ServerWatch>(),
    refreshOn: ['checks', 'application', 'settings'],
  },
  saveAlerts: { method: 'PUT', path: `${ownerApplication}/alerts`, body: alertsInput },
  removeAlerts: { method: 'DELETE', path: `${ownerApplication}/alerts` },
} as const satisfies Routes;
