// Writes quantities for people.

const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} value */
export const count = (value) => Math.round(value).toLocaleString("en");

/** @type {(value: number, noun: string) => string} */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number} value */
export function bytes(value) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), units.length - 1);
  return `${rounded.format(value / 1024 ** power)} ${units[power]}`;
}

/** @param {number} millis */
export function duration(millis) {
  if (millis < 1) return `${rounded.format(millis * 1000)} µs`;
  return millis < 1000 ? `${rounded.format(millis)} ms` : `${rounded.format(millis / 1000)} s`;
}
