// MQTT's sessions and retained messages.
import { call, get } from './api.js';
import { messageRow, showRows } from './browser.js';
import { consumerTable } from './connections.js';
import { askCounted } from './counted.js';
import { ask, bar, button, card, element, empty, facts, link, queueLink } from './dom.js';
import { count, messages, size, time, visible } from './format.js';
import { cursorPager } from './pager.js';
import { number, table, text } from './table.js';
import { pageUrl, remember, remembered, segment } from './url.js';

/**
 * @typedef {import('./pages.js').Page} Page
 * @typedef {{ connected: boolean, stored: boolean, expiresAtMs: number }} Session
 * @typedef {{ topic: string, publisher: string, version: string, message: { size: number } }} Retained
 */

/** @param {string} clientId */
const sessionPath = (clientId) => `/mqtt-sessions/${segment(clientId)}`;
/** @param {boolean} connected */
const stateOf = (connected) => (connected ? 'Connected' : 'Away');

/** @param {Session} session */
function endOf({ connected, stored, expiresAtMs }) {
  if (connected) return stored ? 'outlives its connection' : 'with its connection';
  return expiresAtMs ? time(expiresAtMs) : 'never';
}

/** @param {Retained} retained */
function askToClear({ topic, version, message }) {
  ask({
    title: `Clear the retained message of ${visible(topic)}?`,
    text: `This deletes the one message that is shown, of ${size(message.size)}, so later subscribers do not get it. If another has replaced it, that one stays. This cannot be undone.`,
    verb: 'Clear',
    danger: true,
    action: () => call('POST', '/retained-messages/clear', { topic, version }),
  });
}

function retainedMessages() {
  let filter = remembered('topics');
  let latest = 0;
  const input = element('input', { className: 'grow', placeholder: 'Topic filter, such as sensors/+/state', 'aria-label': 'Topic filter', value: filter });
  const form = element('form', { className: 'bar' }, input, element('button', {}, 'Show'));
  const rows = element('div', {}, empty('Loading…'));
  const pages = cursorPager('after', load);
  form.onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    filter = input.value;
    remember('topics', filter);
    pages.first();
  };

  /** @param {Retained} retained */
  function entry(retained) {
    const note = `${visible(retained.topic)}${retained.publisher && `, from ${visible(retained.publisher)}`}`;
    const clear = () => button('Clear…', () => askToClear(retained), 'danger changes');
    return [`${retained.version} ${retained.topic}`, () => messageRow(retained.message, note, [clear()])];
  }

  /** @returns {Promise<unknown>} */
  async function load() {
    const [mine, after] = [++latest, pages.after()];
    const page = await get(`/retained-messages?${new URLSearchParams({ filter, after })}`).catch((failure) => ({ failure }));
    if (mine !== latest) return;
    if (after && !page.next && page.messages?.length === 0) return pages.back();
    pages.show(page.next);
    if (page.failure) rows.replaceChildren(element('p', { className: 'bad', role: 'alert' }, page.failure.message));
    else if (page.messages.length) showRows(rows, page.messages.map(entry));
    else rows.replaceChildren(empty(page.next ? 'No match so far. The next page searches on.' : `No retained message matches ${filter || '#'}.`));
  }

  return { node: card('Retained messages', form, rows, pages.node), load };
}

/** @returns {Page} */
export function mqttPage() {
  const retained = retainedMessages();
  const sessions = table({
    columns: [
      text('Client id', 'clientId', (clientId) => link('mqtt', clientId)),
      text('User', 'user'),
      text('State', 'connected', stateOf),
      number('Away since', 'leftAtMs', (ms) => (ms ? time(ms) : '')),
      { title: 'Ends', field: 'expiresAtMs', value: endOf },
      text('Will', 'willTopic'),
    ],
    key: (session) => session.clientId,
    path: '/mqtt-sessions',
    search: 'Search by client id or user',
    whenEmpty: 'There are no MQTT sessions.',
  });
  return {
    nodes: [element('h1', {}, 'MQTT'), card('Sessions', sessions.node), retained.node],
    // No count tells when a retained message has changed, so they are loaded as often as a page may.
    refresh: () => sessions.refresh().then(Date.now),
    load: retained.load,
  };
}

/** @param {string} clientId */
function askToEnd(clientId) {
  async function countSession() {
    /** @type {{ session: { connected: boolean, willTopic: string | null }, subscriptions: { depth: number, endsWithSession: boolean }[] }} */
    const { session, subscriptions } = await get(sessionPath(clientId));
    if (session.connected) throw new Error('The client is connected. Close its connection first.');
    const depth = subscriptions.reduce((sum, each) => sum + (each.endsWithSession ? each.depth : 0), 0);
    return { depth, filters: subscriptions.length, will: session.willTopic ? ` Its will is published to ${visible(session.willTopic)} now.` : '' };
  }

  return askCounted({
    title: `End the session of ${visible(clientId)}?`,
    verb: 'End',
    count: countSession,
    describe: ({ depth, filters, will }) =>
      `This deletes its subscriptions (${count(filters)}), and the ${messages(depth)} waiting for it alone.${will} This cannot be undone.`,
    bounds: ({ depth }) => ({ maxMessages: depth }),
    act: (bounds) => call('DELETE', `${sessionPath(clientId)}?${bounds}`).then(() => (location.hash = pageUrl('mqtt'))),
  });
}

/**
 * @param {string} clientId
 * @returns {Page}
 */
export function mqttSessionPage(clientId) {
  const about = element('section', { className: 'card' }, empty('Loading…'));
  const consumers = consumerTable(`/consumers?protocol=mqtt&clientId=${encodeURIComponent(clientId)}`, 'The client consumes nothing now.');
  const stored = table({
    columns: [
      text('Topic filter', 'filter'),
      number('QoS', 'qos'),
      text('Queue', 'queue', queueLink),
      number('Depth', 'depth'),
      text('Shared', 'endsWithSession', (alone) => (alone ? '' : 'with other sessions')),
    ],
    key: (subscription) => subscription.filter,
    whenEmpty: 'No subscription is stored for it.',
  });
  const end = button('End session', () => askToEnd(clientId), 'danger changes');

  async function refresh() {
    const [{ session, subscriptions }] = await Promise.all([get(sessionPath(clientId)), consumers.refresh()]);
    const next = facts([
      ['State', stateOf(session.connected)],
      ['User', session.user || 'the first who resumes it'],
      ['Away since', session.leftAtMs ? time(session.leftAtMs) : null],
      ['Ends', endOf(session)],
      ['Will', session.willTopic],
    ]);
    if (!next.isEqualNode(about.firstChild)) about.replaceChildren(next);
    stored.show(subscriptions);
  }

  return { nodes: [bar(element('h1', {}, visible(clientId)), end), about, card('Stored subscriptions', stored.node), card('Consumers', consumers.node)], refresh };
}
