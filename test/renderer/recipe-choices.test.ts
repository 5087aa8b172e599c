import { expect, test } from 'vitest';
import { checkScreen } from '../support/browser.ts';
import { ok } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { makeRepository } from '../support/repository.ts';
import { button, region, startOwner } from './owner.ts';

describeWith(['browser'], 'An unclear web service', () => {
  test('is picked from a list', async () => {
    const { hallvi, open } = await startOwner();
    const compose = 'services: {books: {image: a, ports: [3000]}, films: {image: b, ports: [4000]}}';
    const repositoryUrl = makeRepository({ 'compose.yaml': compose }).folder;
    const application = await hallvi.addApplication({ name: 'Library', host: null, repositoryUrl });
    await application.ask('/deploy --dry-run');

    const page = await open(`${application.path}/deployments`);
    const question = region(page, 'Which is it?');
    await question.getByLabel('films, on port 4000').check();
    await checkScreen(page, 'deployments-choices');
    await button(question, 'Use this').click();
    await question.waitFor({ state: 'detached' });
    const { recipe } = await ok(hallvi.owner('GET', `${application.path}/deployments`));
    expect(recipe).toEqual({ service: 'films', port: 4000 });

    await application.ask('/deploy --dry-run');
    const conversation = await open(application.path);
    await conversation.getByText('Endpoints: films:4000').first().waitFor();
    await checkScreen(conversation, 'dry-run');
    expect([...page.problems, ...conversation.problems]).toEqual([]);
  });
});
