import { randomUUID } from 'node:crypto';
import { addExecution, finishExecution, saveOutput } from '../../controller/store/executions.ts';
import { beginOperation, endOperation } from '../../controller/store/operations.ts';
import { addRequest, queuedRequests } from '../../controller/store/requests.ts';
import { addStep } from '../../controller/store/steps.ts';
import { openStore } from '../../controller/store/store.ts';

/**
 * Stops Hallvi, writes long conversations with the store's own functions, and starts it again. `lengths` pairs an
 * application with its number of messages: half are requests, each with a call, and half are answers.
 */
export async function writeHistories(hallvi, ...lengths) {
  await hallvi.process.kill('SIGTERM');
  const store = openStore(hallvi.stateDir);
  store.write(() => {
    for (const [{ id, mainChatId }, messages] of lengths) {
      for (let n = 1; n <= messages / 2; n++) writeTurn(store, { applicationId: id, chatId: mainChatId }, n);
    }
  });
  store.close();
  await hallvi.start();
}

function writeTurn(store, chat, n) {
  const requestKey = randomUUID();
  const text = `Question ${n}: is the disk filling up?`;
  addRequest(store, chat, {
    requestKey,
    textHash: requestKey,
    origin: 'cli',
    delivery: 'next',
    text,
    command: null,
    sealedText: null,
  });
  const operation = beginOperation(store, chat, requestKey, queuedRequests(store, chat));
  const execution = addExecution(store, operation, {
    gated: true,
    toolCallId: `call_${n}`,
    tool: 'server_bash',
    intent: `Measure the disk, time ${n}`,
    target: 'This computer',
    mode: 'bypass',
    input: JSON.stringify({ command: 'df -h /' }),
    waitReason: null,
    sealed: null,
  });
  saveOutput(store, execution, `reading-${n}.\n${'/dev/sda1  75G  31G  41G  43% /\n'.repeat(20)}`, false);
  finishExecution(store, execution, { status: 'succeeded', exitCode: 0, summary: 'The command exited with code 0.' });
  const answer = `Answer ${n}: it is **43% full**.\n\n- \`/var/lib/docker\` holds 18 GB\n- the logs hold 2 GB`;
  const author = { api: 'openai-completions', provider: 'openai-compatible', model: 'scripted' };
  const reply = { author, parts: [{ type: 'text', text: answer }] };
  addStep(store, chat, { kind: 'reply', operationSeq: operation.seq, reply });
  endOperation(store, operation, { status: 'completed', answer });
}
