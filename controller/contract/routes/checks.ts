import { z } from 'zod';
import { webAddress } from '../inputs.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication, ownerPrefix } from '../route.ts';
import type { ChartSpan, Health, Webhook, WebhookFormat } from '../watching.ts';
import { chartSpans, webhookFormats } from '../watching.ts';

const spanInput = z.object({ span: z.enum(Object.keys(chartSpans) as ChartSpan[]).default('24h') });
const webhookInput = z.object({ url: webAddress, format: z.enum(Object.keys(webhookFormats) as WebhookFormat[]) });

export const checkRoutes = {
  health: {
    method: 'GET',
    path: `${ownerApplication}/health`,
    query: spanInput,
    answer: json<Health>(),
    refreshOn: ['checks', 'application'],
  },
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
} as const satisfies Routes;
