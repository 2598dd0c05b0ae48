// The list of queues, and one queue's page.
import { call, contentsOf, get, queuePath } from './api.js';
import { heldMessages, messageBrowser } from './browser.js';
import { charts } from './charts.js';
import { consumerTable } from './connections.js';
import { ask, bar, button, card, element, figures, notify, queueLink } from './dom.js';
import { age, count, messages, perSecond, size } from './format.js';
import { runningJobs } from './jobs.js';
import { number, search, table, text } from './table.js';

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

export function queuesPage() {
  let queues = new Map();
  const box = search('Search by name or address', show);
  const list = table({
    columns: [
      text('Name', 'name', queueLink),
      number('Depth', 'depth'),
      number('Oldest', 'oldestAgeMs', age),
      number('Delivering', 'delivering'),
      number('Consumers', 'consumers'),
      number('In/s', 'sentRate'),
      number('Out/s', 'acknowledgedRate'),
      { title: 'State', value: stateOf, render: (state) => element('span', { className: STATE_CLASSES[state] ?? 'muted' }, state) },
      text('Address', 'address'),
    ],
    key: (queue) => queue.name,
    whenEmpty: 'No queue matches.',
  });
  const create = button('New queue', () => ask({
    title: 'New queue',
    fields: [{ label: 'Name', name: 'name', required: true }, { label: 'Filter (optional)', name: 'filter' }],
    verb: 'Create',
    action: (queue) => call('POST', '/queues', queue),
  }), 'primary changes');

  function show() {
    list.show([...queues.values()].filter((queue) => box.matches(queue.name, queue.address)));
  }

  async function refresh() {
    const listed = await get('/queues');
    queues = new Map(listed.map((queue) => {
      const now = { ...queue, atMs: Date.now() };
      const before = queues.get(queue.name) ?? now;
      return [queue.name, { ...now, sentRate: perSecond(before, now, 'sent'), acknowledgedRate: perSecond(before, now, 'acknowledged') }];
    }));
    show();
  }

  return { nodes: [bar(element('h1', {}, 'Queues'), create), element('section', { className: 'card' }, bar(box.node), list.node)], refresh };
}

export function queuePage(name) {
  const path = queuePath(name);
  let queue;
  const about = element('p', { className: 'muted' });
  const numbers = figures();
  const plots = charts();
  const jobs = runningJobs();
  const consumers = consumerTable('Nobody consumes from this queue.');
  const browser = messageBrowser(name);
  const held = heldMessages(name);
  const pause = button('Pause', () => call('POST', `${path}/${queue.paused ? 'resume' : 'pause'}`).then(refresh), 'changes');
  const send = button('Send', () => ask({
    title: `Send a message to ${name}`,
    fields: [{ label: 'Text', name: 'text', tag: 'textarea', rows: 6 }],
    verb: 'Send',
    action: (message) => call('POST', `/addresses/${encodeURIComponent(`${queue.address}::${name}`)}/messages`, message).then(() => notify('Sent.')),
  }), 'changes');
  const remove = button('Delete queue', async () => {
    const { depth, counted, consumers: attached } = await get(path);
    if (!counted) return notify('The queue is still being counted. Try again shortly.');
    ask({
      title: `Delete the queue ${name}?`,
      text: `It has ${messages(depth)}${attached ? ', and its consumers are closed' : ''}. This cannot be undone.`,
      verb: 'Delete',
      danger: true,
      action: () => call('DELETE', `${path}?force=${attached > 0}&maxMessages=${depth}`).then(() => (location.hash = '#/queues')),
    });
  }, 'danger changes');
  const buttons = [pause, send, remove];
  buttons.forEach((each) => (each.disabled = true));

  async function refresh() {
    if (plots.isEmpty()) plots.add(...(await get(`${path}/history`)));
    const [now, all] = await Promise.all([get(path), get('/consumers'), jobs.refresh()]);
    queue = now;
    buttons.forEach((each) => (each.disabled = false));
    about.textContent = `${queue.routingType.toLowerCase()} on ${queue.address}${queue.filter ? ` where ${queue.filter}` : ''}`;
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
    const attached = all.filter((consumer) => consumer.queue === name);
    consumers.show(attached);
    return `${contentsOf(queue)} ${attached.map((consumer) => consumer.delivered)}`;
  }

  return {
    nodes: [bar(element('h1', {}, name), about, ...buttons), numbers.node, jobs.node, plots.node, card('Consumers', consumers.node), held.node, browser.node],
    refresh,
    load: () => Promise.all([held.load(), browser.load()]),
  };
}
