/** A percentage that never rounds an outage away, in either direction. */
export const uptimeText = (value: number): string =>
  `${value % 100 === 0 ? value : Math.min(Math.max(+value.toFixed(2), 0.01), 99.99)}%`;
