// The messages that have left a queue.
import { contentsOf, get, list, queuePath } from './api.js';
import { messageRow, showRows } from './browser.js';
import { bar, button, element, empty, field } from './dom.js';
import { downloadButton } from './download.js';
import { time, visible } from './format.js';
import { runningJobs } from './jobs.js';
import { cursorPager } from './pager.js';
import { askToReplay, howItLeft, replayButton } from './replay.js';
import { remember, remembered } from './url.js';

const OUTCOMES = ['any', 'acknowledged', 'expired', 'dead-lettered', 'moved', 'deleted', 'purged'];

/** @param {import('./replay.js').Selection} selection */
const inWords = ({ filter, fromMs, toMs, outcome }) => [
  `The ${outcome ? `${outcome} ` : ''}messages that left`,
  fromMs && `from ${time(fromMs)}`,
  toMs && `before ${time(toMs)}`,
  fromMs || toMs ? '' : 'at any time',
  filter && `where ${filter}`,
].filter(Boolean).join(' ') + '.';

/**
 * @param {string} queue
 * @returns {import('./pages.js').Page}
 */
export function historyPage(queue) {
  const jobs = runningJobs();
  const rows = element('div', {}, empty('Loading…'));
  const hint = element('p', { className: 'warning', role: 'status', hidden: true });
  const pages = cursorPager('after', load);
  const form = element('form', { className: 'stack' },
    element('div', { className: 'fields' }, ...[
      { label: 'Filter', name: 'filter', placeholder: 'orderId = 1042' },
      { label: 'Left from', name: 'from', type: 'datetime-local', step: 1 },
      { label: 'Left before', name: 'to', type: 'datetime-local', step: 1 },
      { label: 'Outcome', name: 'outcome', options: OUTCOMES },
    ].map((each) => field({ ...each, value: remembered(each.name) || each.options?.[0] || '' }))),
    // It follows the fields as they are now, shown or not. A time that is half typed would read as none.
    bar(element('button', {}, 'Show'), button('Replay all of these…', () => form.reportValidity() && askToReplay(queue, typed(), inWords(typed())), 'changes')));
  let shown = typed();
  let latest = 0;

  /** @returns {import('./replay.js').Selection} */
  function typed() {
    const { filter, from, to, outcome } = form.elements;
    return {
      ...(filter.value.trim() && { filter: filter.value.trim() }),
      ...(from.value && { fromMs: Date.parse(from.value) }),
      ...(to.value && { toMs: Date.parse(to.value) }),
      ...(outcome.value !== OUTCOMES[0] && { outcome: outcome.value }),
    };
  }

  form.onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    new FormData(form).forEach((value, name) => remember(name, String(value)));
    shown = typed();
    pages.first();
  };

  /** @param {import('./replay.js').Departure} left */
  const entry = (left) => [
    `${left.message.id} ${left.leftAtMs}`,
    () => messageRow(left.message, howItLeft(left), [downloadButton(queue, left.message, left.leftAtMs), replayButton(queue, left)]),
  ];

  async function load() {
    const mine = ++latest;
    const query = new URLSearchParams(Object.entries({ ...shown, after: pages.after() }).map(([name, value]) => [name, String(value)]));
    const page = await get(`${queuePath(queue)}/message-history?${query}`).catch((failure) => ({ failure }));
    if (mine !== latest) return;
    pages.show(page.next);
    Object.assign(hint, { textContent: page.hint ?? '', hidden: !page.hint });
    if (page.failure) rows.replaceChildren(element('p', { className: 'bad', role: 'alert' }, page.failure.message));
    else if (page.messages.length) showRows(rows, page.messages.map(entry));
    else rows.replaceChildren(empty(page.next ? 'No match so far. The next page searches on.' : `No ${pages.after() ? 'further ' : ''}message in the history matches.`));
  }

  async function refresh() {
    // A history outlives its queue, so there may be no row.
    const [queues] = await Promise.all([list('/queues', { name: queue }), jobs.refresh()]);
    return queues.rows.map(contentsOf).join();
  }

  const title = element('h1', {}, `History of ${visible(queue)}`);
  return { nodes: [title, jobs.node, element('section', { className: 'card stack' }, form, hint, rows, pages.node)], refresh, load };
}
