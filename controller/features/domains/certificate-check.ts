/** What the public check says of the certificate that a domain serves, or lacks. */
import type { TLSSocket } from 'node:tls';
import { calendarDay } from '../../contract/time.ts';
import type { Finding } from './dns-check.ts';

export const noCertificateYet = 'The server has no certificate for it yet';

export function missingCertificate(certificateError: string | undefined): Finding {
  return certificateError
    ? { status: 'failed', found: `Caddy could not obtain one: ${certificateError}`, fix: 'Fix that, then check again.' }
    : { status: 'failed', found: noCertificateYet, fix: 'Check again in a minute.' };
}

export function judgeCertificate(secure: TLSSocket): Finding {
  const { issuer, subjectaltname = '', valid_from, valid_to } = secure.getPeerCertificate();
  const [from, to] = [Date.parse(valid_from), Date.parse(valid_to)];
  const names = subjectaltname.replaceAll('DNS:', '') || 'no name';
  const found = `For ${names}, from ${issuer?.O ?? issuer?.CN}, until ${calendarDay(to)}`;
  const renewal = 'Caddy has not renewed it. Read `docker logs hallvi-proxy` on the server.';
  // Caddy renews when a third of its life is left.
  if (secure.authorized)
    return to - Date.now() < (to - from) / 6 ? { status: 'warning', found, fix: renewal } : { status: 'passed', found };
  const code = String(secure.authorizationError);
  if (code === 'CERT_HAS_EXPIRED') return { status: 'failed', found: `Expired. ${found}`, fix: renewal };
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return {
      status: 'failed',
      found: `For another name. ${found}`,
      fix: 'Something other than Hallvi’s proxy answers on port 443.',
    };
  return {
    status: 'failed',
    found: `Browsers will not trust it (${code}). ${found}`,
    fix: 'If it is from your own authority, add its root in Settings, under Domains.',
  };
}
