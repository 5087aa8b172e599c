/** Tells "it does not answer" from "this computer could not have heard it", with no outside service to ask. */
import { randomBytes } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { Resolver } from 'node:dns/promises';
import { isIP } from 'node:net';
import { isPrivateAddress } from '../../providers/dns/address-ranges.ts';
import type { Reading } from './queries/watches.ts';

/** One attempt to reach another machine. */
export interface Contact {
  /** As the owner wrote it, which may be an IP address. */
  name: string;
  /** Its IP address, or its name if that was not resolved. */
  peer: string;
  /** Something came back from it, if only a refusal. */
  heard: boolean;
}

export const offline = 'This computer is offline';
export const elsewhere = 'This computer is on another network';
export const asleep = 'This computer was asleep';

const isLoopback = (peer: string) => /^(127\.[\d.]+|::1|(.+\.)?localhost)$/.test(peer);
export const isPrivate = (peer: string): boolean => isIP(peer) !== 0 && isPrivateAddress(peer);

export interface Surroundings {
  /** Every contact of this application's round. */
  contacts: Contact[];
  ways: Reading['ways'];
  resolverAnswers(): Promise<boolean>;
}

/** Why a peer's silence says nothing about the peer, or null if it does. */
export async function excuseFor(contact: Contact, around: Surroundings): Promise<string | null> {
  const last = around.ways[contact.name];
  // A name such as nas.local stops resolving both when its machine is off and when this computer is elsewhere.
  const peer = isIP(contact.peer) ? contact.peer : (last?.to ?? contact.peer);
  if (contact.heard || isLoopback(peer)) return null;
  const way = isIP(peer) ? await wayTo(peer) : undefined;
  if (way === null) return offline;
  // A laptop that has left home, or its VPN, would send to the same private address on another network.
  if (isPrivate(peer)) return way === (last?.from ?? way) ? null : elsewhere;
  const isPublic = ({ peer }: Contact) => isIP(peer) && !isLoopback(peer) && !isPrivate(peer);
  if (around.contacts.some((other) => other.heard && isPublic(other))) return null;
  return (await around.resolverAnswers()) ? null : offline;
}

/** The address that this computer would send from, or null if it has no route. Connecting by UDP sends nothing. */
export function wayTo(address: string): Promise<string | null> {
  const socket = createSocket(isIP(address) === 6 ? 'udp6' : 'udp4');
  return new Promise<string | null>((resolve) => {
    socket.on('error', () => resolve(null));
    socket.connect(9, address, (error?: Error) => resolve(error ? null : socket.address().address));
  }).finally(() => socket.close());
}

/**
 * Whether the resolver that this computer uses anyway can reach the internet. No cache holds a name that was just made
 * up, so even "no such name" has come from outside. A router that has lost its line fails, or says nothing.
 */
export function resolverAnswers(resolvers: string[]): Promise<boolean> {
  const resolver = new Resolver({ timeout: 1_500, tries: 2 });
  if (resolvers.length > 0) resolver.setServers(resolvers);
  return resolver.resolveNs(`${randomBytes(12).toString('hex')}.com`).then(
    () => true,
    ({ code }) => code === 'ENOTFOUND' || code === 'ENODATA',
  );
}

const beatMs = 1_000;
const longestPauseMs = 5_000;

/** Returns the way to stop, and to learn whether this process stood still meanwhile, as it does during sleep. */
export function watchForSleep(): () => boolean {
  let last = Date.now();
  let slept = false;
  const beat = () => {
    slept ||= Date.now() - last > longestPauseMs;
    last = Date.now();
    return slept;
  };
  const timer = setInterval(beat, beatMs);
  return () => {
    clearInterval(timer);
    return beat();
  };
}
