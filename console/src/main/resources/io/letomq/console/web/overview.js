// The first page: is the broker well, and what is stuck?
import { get } from './api.js';
import { charts } from './charts.js';
import { bar, card, element, figures, queueLink } from './dom.js';
import { age, count, size, time } from './format.js';
import { runningJobs } from './jobs.js';
import { liveNodeNote } from './standby.js';
import { number, table, text } from './table.js';
import { preparedTable } from './transactions.js';

const SLOW_COMMIT_MS = 1000;

export function storeHealth(node, store) {
  if (!node.ready) return ['Store', 'Unreachable', 'bad'];
  if (store.full) return ['Store', 'Full', 'bad'];
  if (store.pendingCommitMs > SLOW_COMMIT_MS) return ['Store', `Stalled ${age(store.pendingCommitMs)}`, 'warn'];
  if (store.readings.commits_stalled) return ['Store', 'Commits stalled', 'bad'];
  return store.readings.reads_stalled ? ['Store', 'Reads stalled', 'bad'] : ['Store', 'Healthy', 'good'];
}

/** Nothing for a broker that stands alone. */
function linkHealth(members, links) {
  const lost = members.filter((member) => member.state === 'UNREACHABLE').length;
  const down = links.filter((link) => !link.connected).length;
  return [
    ...(members.length ? [lost ? ['Members', `${count(lost)} unreachable`, 'bad'] : ['Members', count(members.length), 'good']] : []),
    ...(links.length ? [down ? ['Links and bridges', `${count(down)} down`, 'bad'] : ['Links and bridges', 'Connected', 'good']] : []),
  ];
}

export function overviewPage() {
  const title = element('h1', {}, 'Overview');
  const subtitle = element('span', { className: 'muted' });
  const warning = element('p', { className: 'warning', hidden: true });
  const numbers = figures();
  const plots = charts();
  const jobs = runningJobs();
  const waiting = table({
    columns: [text('Queue', 'name', queueLink), number('Depth', 'depth'), number('Oldest', 'oldestAgeMs', age), number('Held', 'delivering'), number('Consumers', 'consumers')],
    key: (queue) => queue.name,
    sortBy: 2,
    whenEmpty: 'No message is waiting.',
  });
  const prepared = preparedTable();
  const preparedCard = Object.assign(card('Prepared transactions', prepared.node), { hidden: true });
  const live = [plots.node, card('Waiting longest', waiting.node)];
  const standby = liveNodeNote();

  async function refresh() {
    const node = await get('/node');
    title.textContent = node.name;
    warning.textContent = node.warnings.join(' ');
    warning.hidden = node.warnings.length === 0;
    standby.node.hidden = node.role === 'LIVE';
    live.forEach((part) => (part.hidden = node.role !== 'LIVE'));
    if (node.role !== 'LIVE') {
      subtitle.textContent = '';
      preparedCard.hidden = jobs.node.hidden = true;
      standby.show(node);
      return numbers.show([['Role', node.role === 'STANDBY' ? 'Standby' : 'Not live', node.liveNode ? 'warn' : 'bad']]);
    }

    if (plots.isEmpty()) plots.add(...(await get('/history')));
    const paths = ['/overview', '/queues?sort=-oldestAgeMs&limit=10', '/dead-letter-queues', '/transactions', '/members', '/links'];
    const [broker, oldest, deadLetterQueues, branches, members, links] = await Promise.all([...paths.map(get), jobs.refresh()]);
    const dead = deadLetterQueues.reduce((sum, queue) => sum + queue.depth, 0);
    subtitle.textContent = `Live since ${time(broker.liveSinceMs)} · ${broker.standbys.length ? `standby: ${broker.standbys.join(', ')}` : 'no standby'}`;
    numbers.show([
      ['Role', 'Live', 'good'],
      storeHealth(node, broker.store),
      ...linkHealth(members, links),
      ['Messages', count(broker.depth)],
      ['Dead letters', count(dead), dead ? 'bad' : ''],
      ['Connections', count(broker.connections)],
      ['In memory', size(broker.memoryBytes)],
    ]);
    plots.add(broker);
    waiting.show(oldest.filter((queue) => queue.depth > 0));
    prepared.show(branches);
    preparedCard.hidden = branches.length === 0;
  }

  return { nodes: [bar(title, subtitle), warning, numbers.node, standby.node, jobs.node, preparedCard, ...live], refresh };
}
