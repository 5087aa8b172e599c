import { type Images, registryLoginInput } from '../images.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication } from '../route.ts';

export const imageRoutes = {
  images: { method: 'GET', path: `${ownerApplication}/images`, answer: json<Images>(), refreshOn: ['application'] },
  saveLogin: { method: 'POST', path: `${ownerApplication}/registries`, body: registryLoginInput },
  removeLogin: { method: 'DELETE', path: `${ownerApplication}/registries/:registry` },
} as const satisfies Routes;
