/** Which subnet a network gets. test/long/networks.long.ts proves it on real engines. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import network from '../../../controller/remote/lib/network.sh';
import { findProgram } from '../../support/needs.ts';
import { clearedEnvironment, scratchFolder } from '../../support/scratch.ts';

const programs = {
  docker: `case $* in
    info*) echo "$POOLS" ;;
    'network ls'*) echo 0123 ;;
    'network inspect -f'*) echo "$NETWORKS" ;;
    'network inspect'*) [ -n "$EXISTS" ] ;;
    *"--subnet $RACED "*) echo 'Pool overlaps with other one on this address space' >&2; exit 1 ;;
    *--nonsense*) echo 'unknown flag: --nonsense' >&2; exit 125 ;;
    *) echo "$*" >&3 ;;
  esac`,
  ip: '[ -z "$MAC_ROUTES" ] && echo "$ROUTES"',
  netstat: 'echo "$MAC_ROUTES"',
  // Not this machine's name servers.
  grep: `case $* in *resolv.conf*) echo "$RESOLVER" ;; *) exec ${findProgram('grep')} "$@" ;; esac`,
};

describe.each([['sh'], ['bash'], ['busybox']].filter(([name]) => findProgram(name)))('under %s', (shell) => {
  function create(env, options = '--internal') {
    const home = scratchFolder();
    mkdirSync(join(home, 'bin'));
    for (const [name, text] of Object.entries(programs))
      writeFileSync(join(home, 'bin', name), `#!/bin/sh\n${text}`, { mode: 0o755 });
    // BusyBox's shell would prefer its own ip, so only its awk is tried.
    if (shell === 'busybox') symlinkSync(findProgram('busybox'), join(home, 'bin', 'awk'));
    const script = `set -e; exec 3>&1\n${network}\ncreate_network shop ${options}`;
    const { status, stdout, stderr } = spawnSync(shell === 'busybox' ? 'sh' : shell, ['-c', script], {
      env: clearedEnvironment(home, { PATH: `${home}/bin:${process.env.PATH}`, ...env }),
      encoding: 'utf8',
    });
    return { status, printed: (stdout + stderr).trim() };
  }

  test.each([
    ['an empty server', {}, '172.16.64.0'],
    ['Docker’s networks', { NETWORKS: '172.16.64.0/24 fd00::/64\n172.16.65.128/25 172.16.66.0/23' }, '172.16.68.0'],
    ['a VPN’s table', { ROUTES: '172.16.0.0/12 dev wg0 table 10 metric 10' }, '10.213.0.0'],
    ['half a default route', { ROUTES: '128.0.0.0/1 via 172.16.64.1 dev tun0' }, '172.16.65.0'],
    ['two private blocks', { ROUTES: '172.16.0.0/12 dev a\n10.0.0.0/8 via 10.0.0.1 dev b' }, '192.168.128.0'],
    ['the routes of macOS', { MAC_ROUTES: 'default 10.0.0.1 UG\n172.16 link#4 U\n10.213/23 link#5 U' }, '10.213.2.0'],
    [
      'the SSH client and the resolver',
      { SSH_CONNECTION: '172.16.64.9 172 10.0.0.2 22', RESOLVER: 'nameserver 172.16.65.53' },
      '172.16.66.0',
    ],
    ['reserved subnets', { reserved_subnets: '172.16.64.0/18' }, '172.16.128.0'],
    ['the owner’s pools', { POOLS: 'fd00::/48 10.7.0.0/16', NETWORKS: '10.7.0.0/20' }, '10.7.16.0'],
    ['the owner’s pools, full', { POOLS: '10.7.0.0/20', NETWORKS: '10.7.0.0/20' }, '172.16.64.0'],
    ['a race lost', { RACED: '172.16.64.0/24' }, '172.16.65.0'],
  ])('the first free subnet, given %s', (_name, env, subnet) => {
    expect(create(env)).toEqual({ status: 0, printed: `network create --subnet ${subnet}/24 --internal shop` });
  });

  test('a network that is there is left alone', () => {
    expect(create({ EXISTS: 'yes' })).toEqual({ status: 0, printed: '' });
  });

  test('a failure names its cause', () => {
    const ROUTES = '10.0.0.0/8 dev a\n172.16.0.0/12 dev a\n192.168.0.0/16 dev a';
    expect(create({ ROUTES })).toEqual({ status: 1, printed: expect.stringContaining('no free private subnet') });
    expect(create({}, '--nonsense')).toEqual({ status: 1, printed: expect.stringMatching(/shop.*unknown flag/) });
  });
});
