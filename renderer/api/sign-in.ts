import { messageOf } from '../../controller/contract/refusal.ts';
import { settingsRoutes } from '../../controller/contract/routes/settings.ts';
import { type Arguments, call } from './call.ts';
import { carryOverReload, forgetCarried, readCarried } from './reload.ts';
import { useSession } from './session.ts';

/** Signs in as the desktop app's window, with the link that opened this page, or as the page before a reload. */
export async function startSession(): Promise<void> {
  const { link, setupLink = readCarried('setup-link') } = takeLinks();
  forgetCarried('setup-link');
  // So that a second reload, before the answer, keeps it too.
  useSession.setState({ setupLink });
  const signedOut = (problem?: string) => useSession.setState({ state: 'signed-out', problem }, true);
  try {
    const token = await window.hallviDesktop?.token();
    const ticket = readCarried('ticket');
    if (token) useSession.setState({ state: 'signed-in', token }, true);
    else if (link) await signIn({ link });
    else if (ticket) await signIn({ ticket }).catch(() => (setupLink ? offerSetup(setupLink) : signedOut()));
    else if (setupLink) await offerSetup(setupLink);
    else signedOut();
  } catch (error) {
    signedOut(messageOf(error));
  }
}

/** Takes a link's code out of the address bar. */
function takeLinks(): { link?: string; setupLink?: string } {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const [link, setupLink] = [fragment.get('link') || undefined, fragment.get('setup') || undefined];
  if (link || setupLink) history.replaceState(null, '', location.pathname + location.search);
  return { link, setupLink };
}

/** Sent with no passphrase, a first link is not used up: a good one is answered with 400, and a spent one with 401. */
export async function offerSetup(setupLink: string): Promise<void> {
  const { method, path } = settingsRoutes.signIn;
  const answer = await fetch(path, { method, body: JSON.stringify({ link: setupLink }) }).catch(() => null);
  const found = answer?.status === 401 ? { problem: (await answer.json()).error } : { setupLink };
  useSession.setState({ state: 'signed-out', ...found }, true);
}

export function keepSessionOverReloads(): void {
  addEventListener('pagehide', () => {
    const session = useSession.getState();
    if (session.state !== 'signed-in') return session.setupLink && carryOverReload('setup-link', session.setupLink);
    if (!session.ticket) return;
    carryOverReload('ticket', session.ticket);
    call(settingsRoutes.leave, {}, { keepalive: true }).catch(() => {});
  });
  // Back may bring this very page back, with a session that has left.
  addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
  // A link that is pasted into an open page changes only the fragment, which loads nothing.
  addEventListener('hashchange', () => (useSession.getState().state === 'signed-out' ? startSession() : takeLinks()));
}

export async function signIn(proof: Arguments<typeof settingsRoutes.signIn>['body']): Promise<void> {
  const { token, ticket } = await call(settingsRoutes.signIn, { body: proof });
  forgetCarried('ticket');
  useSession.setState({ state: 'signed-in', token, ticket }, true);
}

/** This page forgets its token even if Hallvi cannot be told. The reload drops all that it had read. */
export function signOut(): void {
  call(settingsRoutes.signOut, {}, { keepalive: true }).catch(() => {});
  useSession.setState({ state: 'starting' }, true);
  location.reload();
}
