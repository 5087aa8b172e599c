import { CircleX, Hand, TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { needsOf, summarizeNeeds } from '../../controller/contract/needs.ts';
import { plainText } from '../../controller/contract/text.ts';
import { Age } from '../components/Moment.tsx';
import { Status } from '../components/Status.tsx';
import { ApprovalDialog } from '../conversation/ApprovalDialog.tsx';

const marks = { bad: CircleX, warning: TriangleAlert, waiting: Hand };

/**
 * What is broken and what waits. Rows come and go, so none of them decides anything: an approval opens in a dialog,
 * which shows that one call and closes when it is decided.
 */
export function NeedsYou(observed: Parameters<typeof needsOf>[0]): ReactNode {
  const [reviewedId, setReviewedId] = useState<string | null>(null);
  const { applications } = observed;
  const needs = needsOf(observed);
  const summary = summarizeNeeds(observed);
  const reviewed = applications.flatMap(({ approvals }) => approvals).find((each) => each.executionId === reviewedId);

  return (
    <section className="stack" aria-label="Needs you">
      <h2>Needs you</h2>
      <ul className="list">
        {needs.length === 0 && (
          <li className="row">
            <Status tone={summary.tone}>{summary.text}.</Status>
          </li>
        )}
        {needs.map(({ id, kind, tone, applicationId, title, detail, since, place }) => {
          const Mark = marks[tone];
          const name = applications.find((each) => each.id === applicationId)?.name;
          return (
            <li key={id} className="home-row row">
              <Mark size={15} className={`need-mark ${tone}`} aria-hidden />
              <div className="grow">
                <p className="clip">{plainText(title)}</p>
                <p className="soft small clip">{plainText([name, detail].filter(Boolean).join(' · '))}</p>
              </div>
              <span className="home-age soft small">{since && <Age at={since} />}</span>
              {kind === 'approval' ? (
                <button type="button" className="button" onClick={() => setReviewedId(id)}>
                  Review
                </button>
              ) : (
                <Link href={place} className="button">
                  {kind === 'question' ? 'Answer' : 'Open'}
                </Link>
              )}
            </li>
          );
        })}
      </ul>
      {reviewed && <ApprovalDialog key={reviewedId} approval={reviewed} onClose={() => setReviewedId(null)} />}
    </section>
  );
}
