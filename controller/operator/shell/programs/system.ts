/** Programs that manage the server itself: its services, disks, firewall and accounts. */
import { type Programs, readsIf, wordSet } from '../invocation.ts';
import { optionsOf } from '../options.ts';

const systemctlReads = /^(?:status|show|cat|list-[\w-]+|is-[\w-]+|get-default|)$/;
const stopping = wordSet('stop restart try-restart reload-or-restart disable mask kill reboot poweroff halt');

export const system: Programs = {
  'reboot shutdown poweroff halt': () => 'disrupts',
  systemctl: ({ args }) => {
    const [verb = ''] = optionsOf(args, '-p -t -n -o -H -M --property --type --state --lines').words;
    return stopping.has(verb) ? 'disrupts' : readsIf(systemctlReads.test(verb));
  },
  service: ({ args }) => {
    const verb = args.at(-1)?.text ?? '';
    return stopping.has(verb) ? 'disrupts' : readsIf(/^(?:status|--status-all)$/.test(verb));
  },
  journalctl: ({ args }) =>
    readsIf(!args.some(({ text }) => /^--(?:vacuum|rotate|flush|sync|setup|update|relinq|cursor-file)/.test(text))),
  ufw: ({ args }) => {
    const { words } = optionsOf(args);
    const opens = words.includes('disable') || (words.includes('allow') && !words.includes('delete'));
    return opens ? 'opens-port' : readsIf(/^(?:status|show|version)$/.test(words[0] ?? ''));
  },
  'mkfs mke2fs blkdiscard lvremove vgremove pvremove lvreduce': () => 'overwrites-disk',
  mkswap: ({ args }) => (args.some(({ text }) => text.startsWith('/dev/')) ? 'overwrites-disk' : 'changes'),
  wipefs: ({ args }) => (optionsOf(args).has('-a -o --all --offset') ? 'overwrites-disk' : 'reads'),
  'fdisk sfdisk parted': ({ args }) => {
    const { has, words } = optionsOf(args);
    const lists = has('-l -d -h --list --dump') || words.includes('print');
    return lists && !words.some((word) => /^(?:rm|mk|resize)/.test(word)) ? 'reads' : 'overwrites-disk';
  },
  sgdisk: ({ args }) => (optionsOf(args).has('-Z -z -o -d --zap-all --clear --delete') ? 'overwrites-disk' : 'changes'),
  'zfs zpool btrfs cryptsetup mdadm': ({ args }) => {
    const { has, words } = optionsOf(args);
    const verbs = words.slice(0, 2).join(' ');
    if (has('--create --zero-superblock') || /\b(?:destroy|rollback|delete|luksFormat|luksErase|erase)\b/.test(verbs))
      return 'overwrites-disk';
    return readsIf(/^(?:list|status|get|(?:filesystem|subvolume) (?:show|df|usage|list))(?: |$)/.test(verbs));
  },
  'userdel deluser': ({ args }) =>
    optionsOf(args).has('-r --remove --remove-home --remove-all-files') ? 'deletes-files' : 'changes',
  crontab: (call) => {
    const { has } = optionsOf(call.args, '-u');
    if (has('-r')) return 'deletes-files';
    if (has('-l')) return 'reads';
    call.script(call.input());
    return 'changes';
  },
};
