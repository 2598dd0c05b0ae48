// The diverts of the configuration and of the store.
import { call, get } from './api.js';
import { ask, bar, button, element, link, notify } from './dom.js';
import { visible } from './format.js';
import { number, table, text } from './table.js';
import { segment } from './url.js';

/** @param {string} address may be address::queue */
const addressLink = (address) => Object.assign(link('addresses', address.split('::')[0]), { textContent: visible(address) });

/** @param {string} [from] */
export function askForDivert(from = '') {
  ask({
    title: 'New divert',
    fields: [
      { label: 'Name', name: 'name', required: true },
      { label: 'From the address', name: 'address', required: true, value: from },
      { label: 'To the address', name: 'forwardingAddress', required: true },
      { label: 'Filter (optional)', name: 'filter' },
      { label: 'Routing type of what it forwards', name: 'routingType', options: ['strip', 'pass', 'anycast', 'multicast'] },
      { label: "Exclusive: the address's own queues do not get what it takes", name: 'exclusive', type: 'checkbox' },
    ],
    verb: 'Create',
    action: (divert) => call('POST', '/diverts', { ...divert, exclusive: Boolean(divert.exclusive) }),
  });
}

/** @param {string} name */
async function askToDelete(name) {
  const [divert] = await get(`/diverts?stored=true&name=${encodeURIComponent(name)}`);
  if (!divert) return notify('That divert has been deleted already.');
  ask({
    title: `Delete the divert ${visible(name)}?`,
    text: `It will no longer ${divert.exclusive ? 'move' : 'copy'} messages from ${visible(divert.address)} to ${visible(divert.forwardingAddress)}. No message is deleted.`,
    verb: 'Delete',
    danger: true,
    action: () => call('DELETE', `/diverts/${segment(name)}`),
  });
}

/** @returns {import('./pages.js').Page} */
export function divertsPage() {
  const list = table({
    columns: [
      text('Name', 'name'),
      text('From', 'address', addressLink),
      text('To', 'forwardingAddress', addressLink),
      text('Filter', 'filter'),
      text('Effect', 'exclusive', (exclusive) => (exclusive ? 'moves' : 'copies')),
      text('Routing', 'routingType', (type) => type.toLowerCase()),
      text('Kept in', 'stored', (stored) => (stored ? 'the store' : 'broker.yaml')),
      text('State', 'problem', (problem) => (problem ? element('span', { className: 'bad' }, `Suspended: ${problem}`) : 'In force')),
      number('Forwarded', 'forwarded'),
      text('', 'stored', (stored, { name }) => (stored ? button('Delete…', () => askToDelete(name), 'danger changes') : '')),
    ],
    key: (divert) => `${divert.stored} ${divert.name}`,
    path: '/diverts',
    search: 'Search by name or address',
    whenEmpty: 'There are no diverts.',
  });
  const create = button('New divert', () => askForDivert(), 'primary changes');
  return { nodes: [bar(element('h1', {}, 'Diverts'), create), element('section', { className: 'card' }, list.node)], refresh: list.refresh };
}
