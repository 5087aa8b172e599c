import { findRunning, offerFirstLink } from '../../controller/service/entry.ts';
import { type Command, jsonHelp, jsonOption } from '../command.ts';
import { loginService } from '../service/launch.ts';
import { startService, usualFace } from '../service/lifecycle.ts';
import { describeFirstLink, placeHelp, placeOf, placeOptions, urlAt } from '../service/place.ts';
import { describeStatus, exitCodeOf, readStatus } from '../service/status.ts';

export const command: Command = {
  help: `Usage: hallvi start [options]

Starts Hallvi, unless it is running: the desktop app where there is one and a display, and otherwise the headless
controller. That starts at every login through systemd or launchd, or runs in the background where neither exists.
On a state folder that has never had an owner it prints a single-use link, which sets the owner's passphrase.

  --headless               Start the headless controller even where the desktop app could run
${placeHelp}
${jsonHelp}`,
  options: { ...placeOptions, ...jsonOption, headless: { type: 'boolean' } },

  async run(invocation) {
    const { flag, print, progress } = invocation;
    const place = placeOf(invocation);
    const already = findRunning(place.stateDir);
    const { launch, port, hasHadOwner } =
      already ?? (await startService(place, flag('headless') ? 'login' : usualFace()));
    if (already) {
      const move = place.port && place.port !== port ? ` hallvi restart --port ${place.port} moves it.` : '';
      progress(`Hallvi was already running.${move}`);
    }

    const status = await readStatus(place);
    const link = hasHadOwner || launch === 'desktop' ? null : `${urlAt(port)}/#setup=${offerFirstLink(place.stateDir)}`;
    const advice = status.startsWhen && loginService(place.stateDir).advice?.();
    print({ ...status, link }, (plain, paint) =>
      [describeStatus(plain, paint), advice, link && describeFirstLink(link)].filter(Boolean).join('\n\n'),
    );
    return exitCodeOf(status);
  },
};
