// The other members of the cluster, and the links and bridges to other brokers.
import { call, get } from './api.js';
import { askCounted } from './counted.js';
import { button, card, element, notify } from './dom.js';
import { messages, size } from './format.js';
import { number, table, text } from './table.js';

const words = (constant) => constant.toLowerCase().replace('_', ' ');
const verdict = (label, good) => element('span', { className: good ? '' : 'bad' }, label);

function forgetButton(state, member) {
  if (state !== 'UNREACHABLE') return '';
  return button('Forget…', () => askToForget(member), 'changes danger');
}

function askToForget({ id, name }) {
  return askCounted({
    title: `Forget ${name || id}?`,
    verb: 'Forget',
    count: async () => (await get('/members')).find((known) => known.id === id) ?? Promise.reject(new Error('That member has been forgotten already.')),
    describe: ({ backlog }) =>
      `Do this only if it is gone for good. Of the ${messages(backlog)} waiting for it, those that it may have got already or that have nowhere to go become dead letters, those for its non-durable queues are lost, and the rest are routed again.`,
    bounds: ({ backlog }) => ({ maxMessages: backlog }),
    async act(bounds) {
      const { routed, inDoubt, undeliverable, ended, finished } = await call('DELETE', `/members/${id}?${bounds}`);
      notify(`Routed ${messages(routed)} again${finished ? '' : ' so far'}. Dead letters: ${inDoubt} in doubt, ${undeliverable} with nowhere to go. Ended with non-durable queues: ${ended}.`, true);
    },
  });
}

export function clusterPage() {
  const members = table({
    columns: [
      text('Name', 'name'),
      text('Address', 'address'),
      text('State', 'state', (state) => verdict(words(state), state === 'REACHABLE')),
      number('Hops', 'hops'),
      number('Queues', 'queues'),
      number('Consumers', 'consumers'),
      number('Backlog', 'backlog'),
      number('Size', 'backlogBytes', size),
      text('Node id', 'id'),
      text('', 'state', forgetButton),
    ],
    key: (member) => member.id,
    whenEmpty: 'This broker knows no other member.',
  });
  const links = table({
    columns: [
      text('Kind', 'kind', words),
      text('Name', 'name'),
      text('URL', 'url'),
      { title: 'Carries', value: (link) => (link.queue ? `${link.queue} to ${link.forwardingAddress}${link.filter ? ` where ${link.filter}` : ''}` : '') },
      text('State', 'connected', (connected) => verdict(connected ? 'connected' : 'down', connected)),
      number('Backlog', 'backlog'),
      number('Forwarded', 'forwarded'),
      text('Error', 'error'),
    ],
    key: (link) => `${link.kind} ${link.name || link.url}`,
    whenEmpty: 'There are no links or bridges.',
  });

  async function refresh() {
    const [knownMembers, knownLinks] = await Promise.all([get('/members'), get('/links')]);
    members.show(knownMembers);
    links.show(knownLinks);
  }

  return { nodes: [element('h1', {}, 'Cluster'), card('Members', members.node), card('Links and bridges', links.node)], refresh };
}
