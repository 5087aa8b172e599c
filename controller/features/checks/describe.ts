import type { Finding } from '../../contract/watching.ts';

/** One line for each check, for Pi and for an agent. */
export function describeFindings(findings: Finding[]): string {
  return findings
    .map(({ name, status, found, detail = '' }) =>
      `${name} (${status}): ${found}. ${detail.replace(/\s+/g, ' ')}`.trim(),
    )
    .join('\n');
}
