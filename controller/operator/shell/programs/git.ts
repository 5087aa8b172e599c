import { type Effect, type Invocation, type Programs, readsIf, wordSet } from '../invocation.ts';
import { leadingOptionsOf, optionsOf } from '../options.ts';

const reading = wordSet(`status log diff show blame grep shortlog describe rev-parse rev-list ls-files ls-tree ls-remote
  cat-file show-ref for-each-ref merge-base count-objects version`);

const usualBranch = /^(?:v\d|(?:origin|feature|feat|fix|bugfix|hotfix|release|chore|dependabot|renovate)\/[^*]+$)/;

/** `git checkout NAME` switches to a branch or overwrites a file, and only the look of the name says which. */
const looksLikePath = (word: string) =>
  /^\.{1,2}(?:\/|$)|^\.\w|\*|\/$|\.[a-z]\w{0,6}$/i.test(word) &&
  !/\d\.x$|\.v\d+$/.test(word) &&
  !usualBranch.test(word);

function gitEffect({ args }: Invocation): Effect {
  const global = leadingOptionsOf(args, '-C -c --git-dir --work-tree');
  const [verb = ''] = global.words;
  const rest = global.operands.slice(1);
  const { has, words } = optionsOf(rest, '-b -B -m -e --source');
  const discardsIf = (does: boolean): Effect => (does ? 'discards-work' : 'changes');
  switch (verb) {
    case 'clean':
      return has('-n --dry-run') ? 'reads' : 'deletes-files';
    case 'reset':
      return discardsIf(has('--hard'));
    case 'checkout': {
      const namesPaths =
        rest.slice(0, -1).some(({ text }) => text === '--') || words.length > 1 || words.some(looksLikePath);
      return discardsIf(has('-f --force') || namesPaths);
    }
    case 'switch':
      return discardsIf(has('-f --force --discard-changes'));
    case 'restore':
      return discardsIf(!has('-S --staged') || has('-W --worktree'));
    case 'rm':
      return discardsIf(has('-f --force') && !has('--cached'));
    case 'push':
      return discardsIf(
        has('-f --force --force-with-lease --mirror -d --delete') || words.some((word) => /^[+:]/.test(word)),
      );
    case 'stash':
      if (/^(?:list|show)$/.test(words[0] ?? '')) return 'reads';
      // Untracked and ignored files are where a checkout keeps its uploads.
      return discardsIf(/^(?:drop|clear)$/.test(words[0] ?? '') || has('-a -u --all --include-untracked'));
    case 'branch':
    case 'tag':
    case 'remote':
    case 'reflog': {
      const lists = has('-l --list --contains') || /^(?:show|get-url|)$/.test(words[0] ?? '');
      if (has('-D') || (verb === 'reflog' && words[0] === 'expire')) return 'discards-work';
      return readsIf(lists && !has('-d -m -M -u --delete --unset-upstream --set-upstream-to'));
    }
    case 'config':
      return readsIf(has('-l --list --get --get-all --get-regexp'));
    default:
      return readsIf(reading.has(verb) && !global.has('-c') && !has('--output -O --open-files-in-pager'));
  }
}

export const git: Programs = { git: gitEffect };
