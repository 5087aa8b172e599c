declare module 'semver' {
  export function validRange(range: string): string | null;
  export function intersects(one: string, other: string): boolean;
}
