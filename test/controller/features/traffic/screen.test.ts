import { expect, test } from 'vitest';
import { openStore } from '../../../../controller/store/store.ts';
import { goTo } from '../../../renderer/owner.ts';
import { deployedWithLog, googlebot, logLine } from '../../../support/access-log.ts';
import { checkScreen, screenshot, startBrowser } from '../../../support/browser.ts';
import { startHallvi } from '../../../support/hallvi.ts';
import { startAdapter } from '../../../support/mcp.ts';
import { describeWith } from '../../../support/needs.ts';

const hour = 3_600_000;
const paths = [
  '/',
  '/',
  '/',
  '/pricing',
  '/pricing',
  '/docs/getting-started',
  '/orders/1841',
  '/blog/why-we-self-host-everything-that-we-run',
];

/** Three days of a small shop, busier by day, with a bad hour five hours ago. */
function shopTraffic() {
  return Array.from({ length: 72 }, (_, step) => {
    const at = Date.now() - (71 - step) * hour;
    return Array.from({ length: Math.round(70 + 50 * Math.sin(step / 3.8)) }, (_, number) => {
      if (step === 66 && number < 15) return logLine({ at, path: '/checkout', status: 502, ms: 900 });
      if (number % 9 === 0) return logLine({ at, agent: number % 2 ? googlebot : 'curl/8.5.0' });
      return logLine({ at, path: paths[number % paths.length], ms: 20 + number * 2 });
    });
  }).flat();
}

describeWith(['browser'], 'the Traffic screen', () => {
  test('shows totals, charts and lists for each range, and says what an empty one needs', async () => {
    const hallvi = await startHallvi();
    const [shop, blog] = [await hallvi.addApplication({ name: 'Shop' }), await hallvi.addApplication({ name: 'Blog' })];
    // The Overview has charts once there is an address to watch.
    await shop.change({ address: hallvi.url });
    await hallvi.process.kill('SIGTERM');
    const store = openStore(hallvi.stateDir);
    const lines = shopTraffic();
    deployedWithLog(store, shop.id, hallvi.home, Date.now() - 72 * hour).write(lines);
    store.close();
    await hallvi.start();

    const page = await (await startBrowser()).openAsOwner(hallvi, `${shop.path}/traffic`);
    await page.getByRole('region', { name: 'Failing paths' }).getByText('/checkout').waitFor();
    expect(await page.getByRole('region', { name: 'Top pages' }).innerText()).toContain('/orders/:id');
    expect(await page.locator('.traffic-figures').innerText()).toMatch(/Errors \(5xx\)\s+15\s+0 before/);
    const { traffic } = await (await startAdapter(hallvi.url)).call('inspect', { application_id: shop.id });
    expect(traffic).toMatchObject({ state: 'live', totals: { errors: 15 }, errors: [{ key: '/checkout', count: 15 }] });
    expect(traffic.series.reduce((sum, { requests }) => sum + requests, 0)).toBe(traffic.totals.requests);
    expect(traffic.series.slice(0, 23).map(({ covered }) => covered)).toEqual(Array(23).fill(1));
    await page.setViewportSize({ width: 1_120, height: 900 });
    await checkScreen(page, 'traffic');

    await page.getByRole('button', { name: '7 days' }).click();
    const chart = page.getByRole('figure', { name: 'Requests' });
    await chart.getByText(lines.length.toLocaleString('en-US')).waitFor();
    await chart.getByRole('slider').press('Home');
    expect(await chart.getByRole('slider').getAttribute('aria-valuetext')).toContain('Not observed');

    await page.getByRole('link', { name: 'Overview' }).click();
    await page.getByRole('region', { name: 'Charts' }).getByRole('figure', { name: 'Requests' }).waitFor();
    await screenshot(page, 'overview-traffic');

    await page.getByRole('link', { name: blog.name }).click();
    await goTo(page, `${blog.name} Traffic`);
    await page.getByText('once Hallvi has deployed the application').waitFor();
    expect(page.problems).toEqual([]);
  });
});
