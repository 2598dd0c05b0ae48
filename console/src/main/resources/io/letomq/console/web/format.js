// Numbers, sizes and times as people read them.

export const count = (value) => Math.round(value).toLocaleString();
export const time = (ms) => new Date(ms).toLocaleString();
export const messages = (value) => `${count(value)} message${value === 1 ? '' : 's'}`;

/** A name in which nothing hides: a space at either end or beside another is ␣, and any other blank or unseen character is its code. Dates have U+202F inside. */
export const visible = (name) => String(name)
  .replace(/^ +| +$| {2,}/g, (spaces) => '␣'.repeat(spaces.length))
  .replace(/[^\S \u202f]|^\u202f|\u202f$|[\p{Cc}\u200b\u202a-\u202e\u2060-\u2069]/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

export function size(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${+(bytes / 1024 ** power).toFixed(1)} ${units[power]}`;
}

export function age(ms) {
  if (ms === 0) return '–';
  const [unitMs, unit] = [[86_400_000, 'd'], [3_600_000, 'h'], [60_000, 'min']].find(([length]) => ms >= 2 * length) ?? [1000, 's'];
  return `${Math.floor(ms / unitMs)} ${unit}`;
}

/** How fast a total grew between two samples. It starts again from 0 after a failover. */
export const perSecond = (before, now, key) => Math.max(0, (1000 * (now[key] - before[key])) / Math.max(1, now.atMs - before.atMs));
