import { join } from 'node:path';
import react from '@vitejs/plugin-react';
import { createServer, type Plugin } from 'vite';
import { root } from '../bundle.ts';

/** Vite's server for the screens, which passes the routes on to `controller`. */
export async function serveScreens(
  controller: string,
  signIn: () => Promise<string>,
): Promise<{ url: string; reload(): void }> {
  // A restart ends every sign-in, so the page is handed a token as the desktop app's window is.
  const signedIn: Plugin = {
    name: 'signed-in',
    transformIndexHtml: async () => [
      { tag: 'script', children: `window.hallviDesktop = { token: async () => ${JSON.stringify(await signIn())} };` },
    ],
  };
  const server = await createServer({
    configFile: false,
    root: join(root, 'renderer'),
    cacheDir: join(root, 'node_modules', '.vite'),
    logLevel: 'warn',
    plugins: [react(), signedIn],
    // The screens' own folder api/ holds modules, whose names have an extension.
    server: { host: '127.0.0.1', cors: false, proxy: { '^/api/(?![\\w-]+\\.tsx?(\\?|$))': { target: controller } } },
  });
  await server.listen();
  return { url: server.resolvedUrls?.local[0] ?? '', reload: () => server.ws.send({ type: 'full-reload' }) };
}
