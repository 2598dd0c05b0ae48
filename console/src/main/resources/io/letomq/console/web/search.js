// One search for a message, across all queues and their histories.
import { get } from './api.js';
import { messageButtons, messageRow, showRows } from './browser.js';
import { bar, element, field } from './dom.js';
import { downloadButton } from './download.js';
import { count, messages, time, visible } from './format.js';
import { runningJobs } from './jobs.js';
import { cursorPager } from './pager.js';
import { howItLeft, replayButton } from './replay.js';
import { pageUrl, remember, remembered } from './url.js';

const FIELDS = [
  { label: 'Id or property', name: 'text', type: 'search', placeholder: 'A-1042, or orderId = 1042' },
  { label: 'Filter (optional)', name: 'filter', placeholder: 'amount > 100' },
  { label: 'Only in the queue (optional)', name: 'queue' },
];
const HELP = 'Type a message id, a correlation id, a group, or the whole value of any property. Bodies are not searched.';

/** @typedef {import('./replay.js').Departure & { queue: string, place: 'WAITING' | 'HELD' | 'HISTORY' }} Hit */

/** @param {Hit} hit */
function rowOf(hit) {
  const { queue, place, message } = hit;
  const name = visible(queue);
  /** @type {(section: string, text: string) => HTMLElement} */
  const link = (section, text) => element('a', { href: pageUrl(section, queue) }, text);
  if (place === 'HISTORY') {
    return messageRow(message, `left ${name}: ${howItLeft(hit)}`, [downloadButton(queue, message, hit.leftAtMs), replayButton(queue, hit), link('history', 'Open the history')]);
  }
  const [note, buttons] = place === 'HELD' ? [`held by a consumer of ${name}`, [downloadButton(queue, message)]] : [`waiting in ${name}`, messageButtons(queue, message)];
  return messageRow(message, note, [...buttons, link('queues', 'Open the queue')]);
}

/**
 * @param {{ hits: Hit[], examined: number, unsearched: number, next: string | null, hint?: string }} page
 * @param {boolean} continued
 */
const summary = ({ hits, examined, unsearched, next, hint }, continued) => [
  `At ${time(Date.now())}, ${count(hits.length)} of ${continued ? 'the next ' : ''}${messages(examined)} matched.`,
  next ? 'The search stopped early, so more may match. The next page searches on.' : 'The search has reached its end.',
  unsearched ? `It could not look at ${messages(unsearched)} that consumers hold.` : '',
  hint,
].join(' ');

/** @returns {import('./pages.js').Page} */
export function searchPage() {
  const jobs = runningJobs();
  const status = element('p', { role: 'status' });
  const rows = element('div');
  const pages = cursorPager('after', search);
  const form = element('form', { className: 'stack' },
    element('div', { className: 'fields' }, ...FIELDS.map((each) => field({ ...each, value: remembered(each.name) }))),
    bar(element('button', { className: 'primary' }, 'Search')));
  let latest = 0;

  form.onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    new FormData(form).forEach((value, name) => remember(name, String(value)));
    rows.replaceChildren();
    pages.first();
  };

  /** @type {(text: string, className: string) => void} */
  const say = (text, className) => Object.assign(status, { textContent: text, className });

  async function search() {
    const mine = ++latest;
    const query = Object.fromEntries(FIELDS.map(({ name }) => [name, remembered(name)]));
    pages.show(null);
    if (!query.text.trim() && !query.filter.trim()) return say(HELP, 'muted');
    say('Searching…', 'muted');
    const page = await get(`/search?${new URLSearchParams({ ...query, after: pages.after() })}`).catch((failure) => ({ failure }));
    if (mine !== latest) return;
    pages.show(page.next);
    showRows(rows, (page.hits ?? []).map((/** @type {Hit} */ hit) => [`${hit.place} ${hit.message.id} ${hit.queue}`, () => rowOf(hit)]));
    if (page.failure) say(page.failure.message, 'bad');
    else say(summary(page, pages.after() !== ''), page.next || page.unsearched || page.hint ? 'warning' : 'muted');
  }

  return {
    nodes: [element('h1', {}, 'Search'), jobs.node, element('section', { className: 'card stack' }, form, status, rows, pages.node)],
    // A search is dear, so it says when it was made, and repeats only after a change made here.
    refresh: () => jobs.refresh().then(() => null),
    load: async () => void search(),
  };
}
