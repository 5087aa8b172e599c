/** Backup programs, and the clients of buckets. */
import { type Effect, type Programs, type Rule, readsIf, wordSet } from '../invocation.ts';
import { optionsOf } from '../options.ts';
import { isInData, resolve } from '../paths.ts';
import { copied } from './writes.ts';

interface Verbs {
  valued?: string;
  deleting: string;
  restoring?: string;
  copying?: string;
  reading: string;
}

/** A verb is looked for among all operands, since an option that is not listed may have put its value first. */
const tool =
  ({ valued, deleting, restoring = '', copying = '', reading }: Verbs): Rule =>
  (call): Effect | Effect[] => {
    const { has, values, words } = optionsOf(call.args, valued);
    const says = (verbs: string) => {
      const wanted = wordSet(verbs);
      return words.some((word) => word !== '' && wanted.has(word));
    };
    if (has('--dry-run --dryrun')) return 'changes';
    if (says(deleting) || has('--delete --delete-removed --remove')) return 'deletes-backups';
    if (says(copying)) return copied(call, words.slice(-2, -1), words.at(-1) ?? '');
    if (!says(restoring))
      return readsIf(wordSet(reading).has(words[0] ?? '') || (words[0] === 's3' && words[1] === 'ls'));
    const target = resolve(call.place, values('-t --target')[0]?.text ?? '.');
    return /^[./]\/?$/.test(target) || isInData(call.place, target) ? 'restores-backup' : 'changes';
  };

export const storage: Programs = {
  restic: tool({
    valued: '-r --repo -p --password-file -o -t --target --tag --host --cache-dir',
    deleting: 'forget prune rewrite remove',
    restoring: 'restore',
    reading: 'snapshots ls stats find diff list cat check version',
  }),
  'borg borgmatic kopia duplicity': tool({
    deleting: 'delete prune compact recreate remove-older-than remove-all-but-n-full expire',
    restoring: 'extract restore',
    reading: 'list info diff collection-status',
  }),
  rclone: tool({
    valued: '--config',
    deleting: 'purge delete deletefile sync bisync move moveto cleanup dedupe',
    copying: 'copy copyto',
    reading: 'ls lsd lsl lsf lsjson size about cat tree check listremotes version',
  }),
  'aws s3cmd s5cmd gsutil mc mcli b2': tool({
    valued: '--endpoint-url --profile --region',
    deleting: `rm rb del mv delete-object delete-objects delete-bucket delete-file-version delete-snapshot delete-volume
      delete-db-instance delete-table terminate-instances`,
    copying: 'cp sync get mirror',
    reading: 'ls du stat info',
  }),
  'pgbackrest wal-g': tool({
    deleting: 'expire delete stanza-delete',
    restoring: 'restore',
    reading: 'info backup-list',
  }),
  // The program that Hallvi installs, as ~/.hallvi/apps/NAME/backups/run.
  run: ({ args }) => (args[0]?.text === 'restore' ? 'restores-backup' : 'changes'),
};
