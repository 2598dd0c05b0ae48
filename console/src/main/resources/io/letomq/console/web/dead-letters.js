// Dead and expired messages, by origin and reason.
import { contentsOf, get, queuePath } from './api.js';
import { bar, button, card, element, empty, queueLink } from './dom.js';
import { visible } from './format.js';
import { askToRun, runningJobs } from './jobs.js';
import { number, table, text } from './table.js';
import { pageUrl } from './url.js';

async function groupsOf(queue) {
  const { groups, complete } = await get(`${queuePath(queue)}/dead-letters`);
  const actions = (filter, group) => {
    const which = `the messages from ${visible(group.queue || group.address || 'no known origin')} (${group.reason || 'no reason given'})`;
    return bar(
      button('Show', () => location.assign(`${pageUrl('queues', queue)}?${new URLSearchParams({ filter })}`)),
      button('Retry…', () => askToRun('retry', queue, { filter }, which), 'changes'),
      button('Delete…', () => askToRun('purge', queue, { filter }, which), 'changes danger'));
  };
  const list = table({
    columns: [
      { title: 'Origin', value: (group) => group.queue || group.address || 'unknown' },
      text('Reason', 'reason'),
      number('Messages', 'count'),
      text('', 'filter', actions),
    ],
    key: (group) => group.filter,
    sortBy: 2,
    whenEmpty: 'Its messages are with a consumer.',
  });
  list.show(groups);
  return card(queueLink(queue), list.node, complete ? '' : empty('Only the head of this queue was counted. Retry and Delete count all of it before they ask.'));
}

export function deadLettersPage() {
  const cards = element('div', { className: 'stack' }, empty('Loading…'));
  const jobs = runningJobs();
  let queues = [];

  async function refresh() {
    const [all] = await Promise.all([get('/dead-letter-queues'), jobs.refresh()]);
    queues = all.filter((queue) => queue.depth > 0);
    return queues.map(contentsOf).join();
  }

  async function load() {
    const counted = [];
    for (const queue of queues) counted.push(await groupsOf(queue.name));
    cards.replaceChildren(...(counted.length ? counted : [element('div', { className: 'card' }, empty('There are no dead letters.'))]));
  }

  return { nodes: [element('h1', {}, 'Dead letters'), jobs.node, cards], refresh, load };
}
