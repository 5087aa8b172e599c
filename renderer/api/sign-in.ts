import { messageOf } from '../../controller/contract/refusal.ts';
import { settingsRoutes } from '../../controller/contract/routes/settings.ts';
import { call } from './call.ts';
import { useSession } from './session.ts';

/** Signs in as the desktop app's window, or with the link that opened this page. */
export async function startSession(): Promise<void> {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const [link, setupLink] = [fragment.get('link'), fragment.get('setup') ?? undefined];
  if (link || setupLink) history.replaceState(null, '', location.pathname + location.search);
  try {
    const token = await window.hallviDesktop?.token();
    if (token) useSession.setState({ state: 'signed-in', token }, true);
    else if (link) await signIn({ link });
    else useSession.setState({ state: 'signed-out', setupLink }, true);
  } catch (error) {
    useSession.setState({ state: 'signed-out', problem: messageOf(error) }, true);
  }
}

export async function signIn(proof: { link?: string; passphrase?: string }): Promise<void> {
  const { token } = await call(settingsRoutes.signIn, { body: proof });
  useSession.setState({ state: 'signed-in', token }, true);
}
