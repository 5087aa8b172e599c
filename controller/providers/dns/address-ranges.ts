import { BlockList, isIPv6 } from 'node:net';

const privateRanges = ['10.0.0.0/8', '100.64.0.0/10', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7'];

/** Those of Cloudflare's proxy, from https://www.cloudflare.com/ips/. */
export const cloudflareRanges: readonly string[] = `
  173.245.48.0/20 103.21.244.0/22 103.22.200.0/22 103.31.4.0/22 141.101.64.0/18 108.162.192.0/18 190.93.240.0/20
  188.114.96.0/20 197.234.240.0/22 198.41.128.0/17 162.158.0.0/15 104.16.0.0/13 104.24.0.0/14 172.64.0.0/13 131.0.72.0/22
  2400:cb00::/32 2606:4700::/32 2803:f800::/32 2405:b500::/32 2405:8100::/32 2a06:98c0::/29 2c0f:f248::/32`
  .trim()
  .split(/\s+/);

/** An IP address on a local network or a VPN, which visitors from the internet cannot reach. */
export const isPrivateAddress = (address: string): boolean => isInRanges(address, privateRanges);

export const isCloudflareAddress = (address: string): boolean => isInRanges(address, cloudflareRanges);

function isInRanges(address: string, ranges: readonly string[]): boolean {
  const list = new BlockList();
  for (const [network = '', bits] of ranges.map((range) => range.split('/')))
    list.addSubnet(network, Number(bits), familyOf(network));
  return list.check(address, familyOf(address));
}

const familyOf = (address: string) => (isIPv6(address) ? 'ipv6' : 'ipv4');
