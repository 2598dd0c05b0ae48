// Closing a connection or a consumer.
import { call, get } from './api.js';
import { askCounted } from './counted.js';
import { messages } from './format.js';

/** @typedef {{ returned: number, deadLettered: number, lost: number, endsConnection: boolean }} CloseCount */

/** @param {CloseCount} count */
function fateOfMessages({ returned, deadLettered, lost }) {
  const fates = [
    lost ? `${messages(lost)} will be lost, in a queue that ends or empties with it, or for want of a dead-letter address.` : '',
    deadLettered ? `${messages(deadLettered)} will be dead-lettered, since this was the last attempt.` : '',
    returned ? `${messages(returned)} will return to the queue for another attempt.` : '',
  ];
  return fates.filter(Boolean).join(' ') || 'It holds no message.';
}

/**
 * @param {'connections' | 'consumers'} kind
 * @param {string} id
 * @param {string} which the same in words
 */
export function askToClose(kind, id, which) {
  const path = `/${kind}/${encodeURIComponent(id)}`;
  const ending = kind === 'consumers' ? 'Its protocol cannot end one consumer, so its whole connection closes, and its' : 'Its';
  return askCounted({
    title: `Close ${which}?`,
    verb: 'Close',
    count: () => /** @type {Promise<CloseCount>} */ (get(`${path}/close-count`)),
    describe: (count) => `${fateOfMessages(count)} ${count.endsConnection ? `${ending} open transactions roll back. ` : ''}The client may come back.`,
    bounds: ({ returned, deadLettered, lost }) => ({ maxReturned: returned, maxDeadLettered: deadLettered, maxLost: lost }),
    act: (bounds) => call('DELETE', `${path}?${bounds}`),
  });
}
