// How the store is doing, and what fills it.
import { get } from './api.js';
import { card, element, figures, queueLink } from './dom.js';
import { age, count, size } from './format.js';
import { storeHealth } from './overview.js';
import { number, table, text } from './table.js';
import { transfersCard } from './transfers.js';

const RECENT_MS = 60_000;
/** These two are the limits of leto status. */
const OLD_SNAPSHOT_SECONDS = 600;
const SLOW_OUTBOX_SECONDS = 60;

/** @typedef {{ count: number, sum: number, countsUpTo: Record<string, number> }} Distribution */
/** @typedef {{ atMs: number, liveSinceMs: number, store: { commitMicros: Distribution } }} Sample */

/** @param {number} micros */
const millis = (micros) => `${(micros / 1000).toLocaleString(undefined, { maximumSignificantDigits: 3 })} ms`;

/** @type {(title: string, field: string) => import('./table.js').Column} */
const duration = (title, field) => number(title, field, String);

/**
 * The commits between two readings of the histogram, or all of them. It knows only between which bounds each lies.
 * @param {string} span
 * @param {Distribution} now
 * @param {Distribution} [before]
 */
function latencies(span, now, before) {
  const commits = now.count - (before?.count ?? 0);
  const bounds = Object.keys(now.countsUpTo);
  /** @param {number} part */
  function within(part) {
    const bound = bounds.find((each) => now.countsUpTo[each] - (before?.countsUpTo[each] ?? 0) >= part * commits);
    return bound ? `≤ ${millis(Number(bound))}` : `> ${millis(Number(bounds.at(-1)))}`;
  }
  const times = commits && { mean: millis((now.sum - (before?.sum ?? 0)) / commits), half: within(0.5), most: within(0.99), all: within(1) };
  return { span, commits, ...(times || { mean: '–', half: '–', most: '–', all: '–' }) };
}

/**
 * What this kind of store measures about itself.
 * @param {Record<string, number>} readings
 */
function figuresOf(readings) {
  const { disk_usable_bytes: free, oldest_snapshot_age_seconds: snapshot, outbox_messages: outbox, outbox_oldest_age_seconds: waited } = readings;
  return [
    free != null && ['Free on the disk', size(free)],
    snapshot != null && ['Oldest snapshot', snapshot ? age(1000 * snapshot) : 'None is old', snapshot > OLD_SNAPSHOT_SECONDS ? 'bad' : ''],
    outbox != null && ['In the outbox', `${count(outbox)}${waited ? `, for ${age(1000 * waited)}` : ''}`, waited > SLOW_OUTBOX_SECONDS ? 'bad' : ''],
  ].filter(Boolean);
}

/** @returns {import('./pages.js').Page} */
export function storePage() {
  /** @type {Sample[]} */
  let recent = [];
  const numbers = figures();
  const advice = element('p', { className: 'warning', hidden: true },
    'A database session has held one snapshot for long. Until it ends, vacuum cannot free the rows of consumed messages. leto db doctor names the session.');
  const transfers = transfersCard();
  const commits = table({
    columns: [text('When', 'span'), number('Commits', 'commits'), duration('Mean', 'mean'), duration('Half', 'half'), duration('99%', 'most'), duration('All', 'all')],
    key: (row) => row.span[0],
  });
  const sizes = table({
    columns: [text('Queue', 'name', queueLink), number('Size', 'bytes', size), number('Messages', 'depth'), {
      title: 'Counted', field: 'counted', value: (queue) => (queue.counted ? 'whole' : 'not yet'),
    }],
    key: (queue) => queue.name,
    path: '/queues',
    sortBy: 1,
    search: 'Search by name',
    whenEmpty: 'There are no queues.',
  });

  async function refresh() {
    const [node, broker] = await Promise.all([get('/node'), get('/overview'), sizes.refresh(), transfers.refresh()]);
    const { commitMicros, pendingCommitMs, readings } = broker.store;
    // The totals start again when a node goes live.
    recent = [...recent.filter((old) => old.liveSinceMs === broker.liveSinceMs && broker.atMs - old.atMs <= RECENT_MS), broker];
    const [first] = recent;
    numbers.show([storeHealth(node, broker.store), ['Unfinished commit', pendingCommitMs ? millis(1000 * pendingCommitMs) : 'None'], ...figuresOf(readings)]);
    advice.hidden = !(readings.oldest_snapshot_age_seconds > OLD_SNAPSHOT_SECONDS);
    commits.show([
      ...(first === broker ? [] : [latencies(`In the last ${Math.ceil((broker.atMs - first.atMs) / 1000)} s`, commitMicros, first.store.commitMicros)]),
      latencies('Since going live', commitMicros),
    ]);
  }

  return {
    nodes: [element('h1', {}, 'Store'), numbers.node, advice, card('Commit latency', commits.node), transfers.node, card('Size by queue', sizes.node)],
    refresh,
  };
}
