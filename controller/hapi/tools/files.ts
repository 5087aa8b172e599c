import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { hapiLimits } from '../../contract/hapi-limits.ts';
import { HapiFailure } from '../failure.ts';
import { sessionRoute } from '../hub/address.ts';
import type { Hub } from '../hub/client.ts';
import { readReply } from '../hub/exchange.ts';
import { activeSession, readSession } from '../hub/sessions.ts';
import { sha256 } from '../sha256.ts';
import { firstWithin } from '../sizes.ts';
import { count, sessionId, sessionPath } from './fields.ts';
import { hubRead, type Tool, tool } from './tool.ts';

const isActive = (hub: Hub, { session_id }: { session_id: string }) => activeSession(hub, session_id);

export const fileTools: Tool[] = [
  tool({
    name: 'read_session_file',
    description:
      "Reads lines of a text file in an active session's folder, with the sha256 of the whole file for write_session_file. If redacted is true, it has markers in place of secrets, and cannot be written back.",
    access: 'read',
    input: {
      session_id: sessionId,
      path: sessionPath,
      start_line: count(1, 10_000_000).default(1),
      max_lines: count(1, 2_000).default(200),
      max_bytes: count(1, 2_097_152).default(1_048_576).describe('A larger file is refused.'),
    },
    async run({ session_id, path, start_line, max_lines, max_bytes }, { hub, redaction }) {
      const tooLarge = (size: string) =>
        new HapiFailure(
          'FILE_TOO_LARGE',
          `The file is ${size}, and max_bytes is ${max_bytes}. Read part with a command.`,
        );
      await activeSession(hub, session_id);
      const reply = await hub.read(sessionRoute(session_id, '/file'), { query: { path } }).catch((error) => {
        throw error.code === 'RESPONSE_TOO_LARGE' ? tooLarge('over 3 MB') : error;
      });
      const data = Buffer.from(readReply(z.object({ content: z.base64() }), reply).content, 'base64');
      if (data.length > max_bytes) throw tooLarge(`${data.length} bytes`);
      const file = { path, bytes: data.length, sha256: sha256(data) };
      if (data.includes(0) || !isUtf8(data)) return { ...file, binary: true, content_not_returned: true };

      // The whole file is redacted, since a page may begin in the middle of a key.
      const original = data.toString();
      const text = redaction.text(original, { keepLines: true });
      const lines = text.split('\n');
      const asked = lines.slice(start_line - 1, start_line - 1 + max_lines);
      const page = firstWithin(asked, hapiLimits.filePageBytes);
      if (asked.length > 0 && page.length === 0)
        throw new HapiFailure('LINE_TOO_LONG', `Line ${start_line} is too long to return. Read part with a command.`);
      const end_line = Math.min(start_line - 1 + page.length, lines.length);
      return {
        ...file,
        start_line,
        end_line,
        total_lines: lines.length,
        content: page.join('\n'),
        next_start_line: end_line < lines.length ? end_line + 1 : null,
        redacted: text !== original,
      };
    },
  }),
  hubRead({
    name: 'search_session_files',
    description: "Finds files by name in an active session's folder. It does not search their contents.",
    input: { session_id: sessionId, query: z.string().max(500).optional(), limit: count(1, 500).default(100) },
    check: isActive,
    ask: ({ session_id, query, limit }) => [sessionRoute(session_id, '/files'), { query: { query, limit } }],
  }),
  hubRead({
    name: 'get_file_diff',
    description: "Shows git's diff of one file in an active session's folder.",
    input: { session_id: sessionId, path: sessionPath, staged: z.boolean().optional() },
    check: isActive,
    ask: ({ session_id, path, staged }) => [sessionRoute(session_id, '/git-diff-file'), { query: { path, staged } }],
  }),
  tool({
    name: 'get_session_changes',
    description: "Shows git's status, and the lines changed in each file, in a session's folder. It runs no tests.",
    access: 'read',
    input: { session_id: sessionId },
    async run({ session_id }, { hub }) {
      await readSession(hub, session_id);
      const git = (route: string) => hub.read(sessionRoute(session_id, route), { keepFailure: true });
      const [status, diff] = await Promise.all([git('/git-status'), git('/git-diff-numstat')]);
      return { status, diff, tests_verified: false };
    },
  }),
];
