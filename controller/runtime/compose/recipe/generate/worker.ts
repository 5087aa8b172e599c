/** Tells a bot or a worker from a server, since a generated Dockerfile exposes a port for either. */
import { workerName } from '../web/signs.ts';
import type { Project } from './project.ts';
import { pythonManifests } from './python-packages.ts';

const workerPackage =
  /\b(discord[.-]?(js|py)|py-cord|nextcord|disnake|eris|telegraf|grammy|telegram-bot(-api)?|pytelegrambotapi|aiogram|telethon|pyrogram|tmi\.js|twitchio|mineflayer|matrix-(bot-sdk|nio)|bullmq|celery|dramatiq|node-cron|apscheduler)\b/i;
const serverPackage =
  /\b(express|fastify|koa|hono|hapi|nestjs|next|nuxt|astro|sveltejs|remix-run|react-router|adonisjs|strapi|probot|flask|django|fastapi|starlette|quart|litestar|sanic|tornado|bottle|streamlit|gradio|gunicorn|uvicorn)\b/i;
/** `.listen()` with no port is how some bots subscribe to an event. */
const listens =
  /\.listen\((?!["')])|createServer\(|\b(serve|serve_forever|run_app|TCPSite|(run|start)_?[wW]ebhook)\(|\bPORT\b|--(port|bind)\b/;
const mostSources = 300;

/** It takes a sign of a worker, and none of a server. */
export async function isWorker(project: Project, command: string): Promise<boolean> {
  // A file that cannot be read might listen.
  const read = (file: string) => project.read(file).catch(() => 'PORT');
  const packages = (await Promise.all(['package.json', ...pythonManifests].map(read))).join('\n');
  const isNamedSo = command.split(/[\s/]/).some((word) => workerName.test(word));
  if (!(isNamedSo || workerPackage.test(packages)) || listens.test(`${command}\n${packages}`)) return false;
  if (serverPackage.test(`${command}\n${packages}`)) return false;

  const sources = await project.find('**/*.{js,mjs,cjs,ts,mts,py}');
  if (sources.length > mostSources) return false;
  for (const file of sources) if (listens.test(await read(file))) return false;
  return true;
}
