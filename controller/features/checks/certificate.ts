import { calendarDay } from '../../contract/time.ts';
import type { Check } from './check.ts';

const dayMs = 86_400_000;

export const certificateCheck: Check = {
  id: 'certificate',
  name: 'Certificate',
  applies: ({ page }) => /^https:/i.test(page?.url ?? ''),

  judge({ visit, now }) {
    if (!visit?.certificate) return { finding: { status: 'unknown', found: 'No certificate was shown' } };
    const { from, to, distrust } = visit.certificate;
    const nextStep = 'Renew it. For a published domain, /check-public says what stands in the way.';
    if (to < now) {
      const found = `The certificate expired on ${calendarDay(to)}`;
      return { finding: { status: 'failed', found, nextStep } };
    }
    // Only a warning: a private authority looks the same from here, and so does a hotel's sign-in page.
    if (distrust) {
      const found = 'The certificate is not trusted';
      const advice = 'Replace it. If your own authority issued it, add that root in Settings, Domains.';
      return { finding: { status: 'warning', found, detail: distrust, nextStep: advice } };
    }
    const days = Math.floor((to - now) / dayMs);
    const found = `The certificate expires in ${days < 2 ? 'under 2' : days} days`;
    // Renewal is due with a third of its life left, which for a short-lived certificate is less than two weeks.
    const isLate = to - now < Math.min(14 * dayMs, (to - from) / 5);
    return { finding: isLate ? { status: 'warning', found, nextStep } : { status: 'passed', found } };
  },
};
