// The list of addresses, and one address's page.
import { call, get } from './api.js';
import { askCounted } from './counted.js';
import { askForDivert } from './diverts.js';
import { ask, bar, button, card, element, link, queueLink } from './dom.js';
import { count, messages, size, visible } from './format.js';
import { askForQueue } from './new-queue.js';
import { routeDrawing } from './route-drawing.js';
import { askToSend } from './send.js';
import { settingsCard } from './settings.js';
import { number, table, text } from './table.js';
import { pageUrl, segment } from './url.js';

/** @typedef {import('./pages.js').Page} Page */

const NAMES_SHOWN = 5;
const ROUTING_TYPES = { anycast: ['ANYCAST'], multicast: ['MULTICAST'], both: ['ANYCAST', 'MULTICAST'] };

/** @param {{ routingTypes: string[] }} address */
const typesOf = (address) => address.routingTypes.join(' and ').toLowerCase();

/** @param {string[]} names */
function someOf(names) {
  const more = names.length - NAMES_SHOWN;
  return `${names.slice(0, NAMES_SHOWN).map(visible).join(', ')}${more > 0 ? ` and ${count(more)} more` : ''}`;
}

/** @returns {Page} */
export function addressesPage() {
  const list = table({
    columns: [
      text('Name', 'name', (name) => link('addresses', name)),
      { title: 'Routing', field: 'routingTypes', value: typesOf },
      { title: 'Queues and subscriptions', field: 'queues', value: (address) => someOf(address.queues), render: (names) => names },
      number('Depth', 'depth'),
      number('Size', 'bytes', size),
    ],
    key: (address) => address.name,
    path: '/addresses',
    search: 'Search by address or queue',
  });
  const trace = button('Trace an address', () => ask({
    title: 'Trace an address',
    text: 'It need not exist: a topic may have only wildcard subscribers.',
    fields: [{ label: 'Name', name: 'name', required: true }],
    verb: 'Trace',
    action: ({ name }) => (location.hash = pageUrl('addresses', name)),
  }));
  const create = button('New address', () => ask({
    title: 'New address',
    fields: [{ label: 'Name', name: 'name', required: true }, { label: 'Routing type', name: 'type', options: Object.keys(ROUTING_TYPES) }],
    verb: 'Create',
    action: (/** @type {{ name: string, type: keyof typeof ROUTING_TYPES }} */ { name, type }) => call('POST', '/addresses', { name, routingTypes: ROUTING_TYPES[type] }),
  }), 'primary changes');
  return { nodes: [bar(element('h1', {}, 'Addresses'), trace, create), element('section', { className: 'card' }, list.node)], refresh: list.refresh };
}

/** @param {{ queues: string[], depth: number, origin: string, settings: Record<string, string> }} address */
function describeDeletion({ queues, depth, origin, settings }) {
  const contents = `These queues go with it, and their consumers are closed: ${someOf(queues)}. They have ${messages(depth)}.`;
  const kept = Number(settings['retroactive-message-count']) > 0 ? ' The messages that it keeps for later subscribers go too.' : '';
  const returns = origin === 'CONFIGURED' ? ' It is in broker.yaml, so it comes back empty at the next start or edit.' : '';
  return `${queues.length ? contents : 'It has no queues.'}${kept}${returns} This cannot be undone.`;
}

/** @param {string} name */
function askToDelete(name) {
  const path = `/addresses/${segment(name)}`;
  return askCounted({
    title: `Delete the address ${visible(name)}?`,
    verb: 'Delete',
    count: () => get(path),
    describe: describeDeletion,
    bounds: ({ depth }) => ({ maxMessages: depth }),
    act: (bounds, { queues }) => call('DELETE', `${path}?force=true&maxQueues=${queues.length}&${bounds}`).then(() => (location.hash = pageUrl('addresses'))),
  });
}

/**
 * @param {string} name
 * @returns {Page}
 */
export function addressPage(name) {
  const path = `/addresses/${segment(name)}`;
  const about = element('p', { className: 'muted' });
  const drawing = routeDrawing(name);
  const settings = settingsCard(path);
  const queues = table({
    columns: [
      text('Name', 'name', queueLink),
      text('Kind', 'routingType', (type) => (type === 'ANYCAST' ? 'anycast queue' : 'subscription')),
      text('Lasts', 'lifetime', (lifetime) => (lifetime === 'DURABLE' ? 'durable' : 'not durable')),
      text('Filter', 'filter'),
      number('Depth', 'depth'),
      number('Consumers', 'consumers'),
    ],
    key: (queue) => queue.name,
    path: `/queues?address=${encodeURIComponent(name)}`,
    whenEmpty: 'It has no queue of its own.',
  });
  const remove = Object.assign(button('Delete address', () => askToDelete(name), 'danger changes'), { hidden: true });
  const buttons = [
    button('Send', () => askToSend(name), 'changes'),
    button('New queue', () => askForQueue(name), 'changes'),
    button('New divert', () => askForDivert(name), 'changes'),
    remove,
  ];

  async function refresh() {
    // A message can be sent to an address that does not exist, so that one has a page too.
    const existing = get(path).catch((failure) => (failure.status === 404 ? null : Promise.reject(failure)));
    const [address] = await Promise.all([existing, drawing.refresh(), queues.refresh(), settings.refresh()]);
    about.textContent = address ? `${typesOf(address)}, ${messages(address.depth)}` : 'This address does not exist.';
    remove.hidden = !address;
  }

  return { nodes: [bar(element('h1', {}, visible(name)), about, ...buttons), drawing.node, card('Queues and subscriptions', queues.node), settings.node], refresh };
}
