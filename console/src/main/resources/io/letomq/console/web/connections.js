// Who is connected, and what they consume.
import { call, get } from './api.js';
import { ask, bar, button, card, element, queueLink } from './dom.js';
import { messages, time } from './format.js';
import { number, search, table, text } from './table.js';

export function consumerTable(whenEmpty) {
  return table({
    columns: [
      text('Queue', 'queue', queueLink),
      text('From', 'remoteAddress'),
      text('User', 'user'),
      text('Filter', 'filter'),
      number('Delivered', 'delivered'),
      number('Unsettled', 'unsettled'),
      text('', 'id', closeButton('consumers', (consumer) => `the consumer of ${consumer.queue} from ${consumer.remoteAddress}`)),
    ],
    key: (consumer) => consumer.id,
    whenEmpty,
  });
}

function closeButton(kind, describe) {
  return (id, row) => button('Close…', async () => {
    const closing = (await get('/consumers')).filter((consumer) => id === (kind === 'consumers' ? consumer.id : consumer.connectionId));
    const held = closing.reduce((sum, consumer) => sum + consumer.unsettled, 0);
    ask({
      title: `Close ${describe(row)}?`,
      text: `It holds ${messages(held)} now. What it holds when it closes counts as a failed delivery: a message on its last attempt becomes a dead letter, and the others return to their queue. A temporary queue or non-durable subscription that ends with it loses its messages. The client may come back.`,
      verb: 'Close',
      danger: true,
      action: () => call('DELETE', `/${kind}/${id}`),
    });
  }, 'changes danger');
}

export function connectionsPage() {
  let connections = [];
  let consumers = [];
  const box = search('Search by address, user or client id', show);
  const consumerList = consumerTable('There are no consumers to show.');
  const list = table({
    columns: [
      text('From', 'remoteAddress'),
      text('Protocol', 'protocol'),
      text('User', 'user'),
      text('Client id', 'clientId'),
      number('Since', 'connectedAtMs', time),
      number('Consumers', 'consumers'),
      text('', 'id', closeButton('connections', (connection) => `the connection from ${connection.remoteAddress}`)),
    ],
    key: (connection) => connection.id,
    whenEmpty: 'There are no connections to show.',
  });

  function show() {
    const matching = connections.filter((connection) => box.matches(connection.remoteAddress, connection.user, connection.clientId));
    const ids = new Set(matching.map((connection) => connection.id));
    list.show(matching);
    consumerList.show(consumers.filter((consumer) => ids.has(consumer.connectionId)));
  }

  async function refresh() {
    [connections, consumers] = await Promise.all([get('/connections'), get('/consumers')]);
    show();
  }

  const nodes = [element('h1', {}, 'Connections'), element('section', { className: 'card' }, bar(box.node), list.node), card('Consumers', consumerList.node)];
  return { nodes, refresh };
}
