// The list of queues, and one queue's page.
import { call, contentsOf, get, queuePath } from './api.js';
import { heldMessages, messageBrowser } from './browser.js';
import { charts } from './charts.js';
import { consumerTable } from './connections.js';
import { askCounted } from './counted.js';
import { bar, button, card, element, figures, link, queueLink } from './dom.js';
import { age, count, messages, perSecond, size, visible } from './format.js';
import { askToRun, runningJobs } from './jobs.js';
import { askForQueue } from './new-queue.js';
import { askToSend } from './send.js';
import { settingsCard } from './settings.js';
import { number, table, text } from './table.js';
import { pageUrl } from './url.js';

const LONG_WAIT_MS = 5000;
const STATE_CLASSES = { Paused: 'warn', Held: 'warn', Behind: 'warn', 'No consumer': 'warn', Consumed: 'good' };

function stateOf(queue) {
  if (queue.paused) return 'Paused';
  if (!queue.counted) return 'Being counted';
  if (queue.delivering && queue.delivering + queue.scheduled >= queue.depth && queue.oldestAgeMs > LONG_WAIT_MS) return 'Held';
  if (queue.consumers && queue.oldestAgeMs > LONG_WAIT_MS) return 'Behind';
  if (queue.consumers) return 'Consumed';
  return queue.depth ? 'No consumer' : 'Idle';
}

/** It is known from a row's second sample on. */
const rate = (title, total) => ({
  title,
  numeric: true,
  value: (queue) => (queue.before ? perSecond(queue.before, queue, total) : -1),
  render: (value) => (value < 0 ? '–' : count(value)),
});

export function queuesPage() {
  let seen = new Map();
  const list = table({
    columns: [
      text('Name', 'name', queueLink),
      number('Depth', 'depth'),
      number('Oldest', 'oldestAgeMs', age),
      number('Delivering', 'delivering'),
      number('Consumers', 'consumers'),
      rate('In/s', 'sent'),
      rate('Out/s', 'acknowledged'),
      { title: 'State', value: stateOf, render: (state) => element('span', { className: STATE_CLASSES[state] ?? 'muted' }, state) },
      text('Address', 'address'),
    ],
    key: (queue) => queue.name,
    path: '/queues',
    derive: withLastSample,
    search: 'Search by name or address',
    whenEmpty: 'There are no queues.',
  });
  const create = button('New queue', () => askForQueue(), 'primary changes');

  function withLastSample(queues) {
    const before = seen;
    const atMs = Date.now();
    seen = new Map(queues.map((queue) => [queue.name, { ...queue, atMs }]));
    return [...seen.values()].map((now) => ({ ...now, before: before.get(now.name) }));
  }

  return { nodes: [bar(element('h1', {}, 'Queues'), create), element('section', { className: 'card' }, list.node)], refresh: list.refresh };
}

export function queuePage(name) {
  const path = queuePath(name);
  let queue;
  const about = element('p', { className: 'muted' });
  const numbers = figures();
  const plots = charts();
  const jobs = runningJobs();
  const consumers = consumerTable(`/consumers?queue=${encodeURIComponent(name)}`, 'Nobody consumes from this queue.');
  const browser = messageBrowser(name);
  const held = heldMessages(name);
  const settings = settingsCard(path);
  const pause = button('Pause', () => call('POST', `${path}/${queue.paused ? 'resume' : 'pause'}`).then(refresh), 'changes');
  const send = button('Send', () => askToSend(queue.address, name), 'changes');
  const history = element('a', { href: pageUrl('history', name) }, 'History');
  const purge = button('Purge', () => askToRun('purge', name, {}, 'all waiting messages', { verb: 'Purge', past: 'Purged' }), 'danger changes');
  const remove = button('Delete queue', () => askCounted({
    title: `Delete the queue ${visible(name)}?`,
    verb: 'Delete',
    count: () => get(path).then((now) => (now.counted ? now : Promise.reject(new Error('The queue is still being counted. Try again shortly.')))),
    describe: (now) => `It has ${messages(now.depth)}${now.consumers ? ', and its consumers are closed' : ''}. This cannot be undone.`,
    bounds: (now) => ({ maxMessages: now.depth }),
    act: (bounds, now) => call('DELETE', `${path}?force=${now.consumers > 0}&${bounds}`).then(() => (location.hash = '#/queues')),
  }), 'danger changes');
  const buttons = [pause, send, purge, remove];
  buttons.forEach((each) => (each.disabled = true));

  async function refresh() {
    if (plots.isEmpty()) plots.add(...(await get(`${path}/history`)));
    const [now, attached] = await Promise.all([get(path), consumers.refresh(), jobs.refresh()]);
    queue = now;
    await settings.refresh(queue);
    buttons.forEach((each) => (each.disabled = false));
    const told = element('span', {}, `${queue.routingType.toLowerCase()} on `, link('addresses', queue.address), queue.filter ? ` where ${queue.filter}` : '');
    if (!told.isEqualNode(about.firstChild)) about.replaceChildren(told);
    pause.textContent = queue.paused ? 'Resume' : 'Pause';
    numbers.show([
      ['State', stateOf(queue), STATE_CLASSES[stateOf(queue)]],
      ['Depth', count(queue.depth)],
      ['Oldest', age(queue.oldestAgeMs)],
      ['Delivering', count(queue.delivering)],
      ['Scheduled', count(queue.scheduled)],
      ['Size', size(queue.bytes)],
    ]);
    plots.add({ ...queue, atMs: Date.now() });
    return `${contentsOf(queue)} ${attached.map((consumer) => consumer.delivered)}`;
  }

  return {
    nodes: [bar(element('h1', {}, visible(name)), about, history, ...buttons), numbers.node, jobs.node, plots.node, card('Consumers', consumers.node), held.node, browser.node, settings.node],
    refresh,
    load: () => Promise.all([held.load(), browser.load()]),
  };
}
