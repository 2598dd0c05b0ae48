// Who is connected, and what they consume.
import { askToClose } from './closing.js';
import { button, card, element, queueLink } from './dom.js';
import { time, visible } from './format.js';
import { number, table, text } from './table.js';

export function consumerTable(path, whenEmpty) {
  return table({
    columns: [
      text('Queue', 'queue', queueLink),
      text('From', 'remoteAddress'),
      text('User', 'user'),
      text('Client id', 'clientId'),
      text('Filter', 'filter'),
      number('Delivered', 'delivered'),
      number('Unsettled', 'unsettled'),
      text('', 'id', closeButton('consumers', (consumer) => `the consumer of ${visible(consumer.queue)} from ${consumer.remoteAddress}`)),
    ],
    key: (consumer) => consumer.id,
    path,
    whenEmpty,
  });
}

function closeButton(kind, describe) {
  return (id, row) => button('Close…', () => askToClose(kind, id, describe(row)), 'changes danger');
}

export function connectionsPage() {
  const consumers = consumerTable('/consumers', 'There are no consumers.');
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
    path: '/connections',
    search: 'Search by address, user, client id or queue',
    onSearch: consumers.find,
    whenEmpty: 'There are no connections.',
  });

  return {
    nodes: [element('h1', {}, 'Connections'), element('section', { className: 'card' }, list.node), card('Consumers', consumers.node)],
    refresh: () => Promise.all([list.refresh(), consumers.refresh()]),
  };
}
