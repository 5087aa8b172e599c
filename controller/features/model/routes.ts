import { z } from 'zod';
import { parseInput } from '../../contract/inputs.ts';
import { modelProviders } from '../../contract/model.ts';
import { Refusal } from '../../contract/refusal.ts';
import { modelRoutes } from '../../contract/routes/model.ts';
import { handle } from '../feature.ts';

const testSeconds = 90;

export const handlers = [
  handle(modelRoutes.connect, async ({ body }, { model }) => model.connect(await body())),
  handle(modelRoutes.disconnect, (_request, { model }) => model.disconnect()),
  handle(modelRoutes.catalog, async ({ params }, { model }) => ({
    models: await model.catalog(parseInput(z.enum(modelProviders), params.provider)),
  })),
  handle(modelRoutes.test, async ({ signal: gone }, { model }) => {
    const signal = AbortSignal.any([gone, AbortSignal.timeout(testSeconds * 1_000)]);
    const messages = [{ role: 'user', text: 'Is this connection working?' } as const];
    await (await model.open())
      .takeTurn({ system: 'Answer in one word.', messages, tools: [], signal, onReply() {} })
      .catch((error) => {
        throw signal.aborted
          ? new Refusal(400, `The model did not answer within ${testSeconds} seconds. Check its server.`)
          : error;
      });
  }),
  handle(modelRoutes.startChatGptSignIn, (_request, { model }) => model.startChatGptSignIn()),
  handle(modelRoutes.finishChatGptSignIn, async ({ body }, { model }) => model.finishChatGptSignIn((await body()).url)),
];
