// Sending a new message.
import { call } from './api.js';
import { ask, element, field, notify } from './dom.js';
import { visible } from './format.js';
import { bodyOf, propertyEditor, withinLimit } from './message-form.js';
import { segment } from './url.js';

/** @param {...Parameters<typeof field>[0]} fields */
const sideBySide = (...fields) => element('div', { className: 'fields' }, ...fields.map(field));

/** @typedef {{ kind: string, taken: boolean, next: RouteStep[] }} RouteStep */

/**
 * A refusal is no loss: the send reports it.
 * @type {(step: RouteStep) => boolean}
 */
const arrivesOrIsRefused = ({ kind, taken, next }) => taken && (kind.endsWith('_QUEUE') || kind === 'REFUSED' || next.some(arrivesOrIsRefused));

/**
 * @param {string} address
 * @param {string} [queue] the one queue of the address that gets it
 */
export function askToSend(address, queue) {
  const editor = propertyEditor([]);
  let warnedOf = '';
  ask({
    title: `Send a message to ${visible(queue ?? address)}`,
    text: queue ? '' : 'It is routed as a client’s message is.',
    fields: [
      { label: 'Text', name: 'text', tag: 'textarea', rows: 5 },
      sideBySide({ label: 'Or a file', name: 'file', type: 'file' }, { label: 'Send the file as', name: 'fileAs', options: ['bytes', 'text'] }),
      editor.node,
      sideBySide(
        { label: 'Priority', name: 'priority', type: 'number', min: 0, max: 9, value: 4, required: true },
        { label: 'Delay in seconds', name: 'delay', type: 'number', min: 0, step: 'any', placeholder: 'none' },
        { label: 'Content type', name: 'contentType' },
        { label: 'Correlation id', name: 'correlationId' }),
      { label: 'Durable', name: 'durable', type: 'checkbox', checked: true },
    ],
    verb: 'Send',
    async action({ text, file, fileAs, priority, delay, contentType, correlationId, durable }) {
      if (file.name && text) throw new Error('A message has one body. Clear the text, or choose no file.');
      const { properties, propertyTypes } = editor.changes();
      const delayMs = Math.round(1000 * Number(delay));
      const path = `/addresses/${segment(queue ? `${address}::${queue}` : address)}`;
      const message = withinLimit({
        ...(file.name ? await bodyOf(file, fileAs === 'text') : { text }),
        properties,
        propertyTypes,
        priority: Number(priority),
        delayMs,
        contentType: contentType.trim() || (file.name && file.type) || null,
        correlationId: correlationId || null,
        durable: Boolean(durable),
      });
      // The broker refuses what a named queue would not take. An interceptor or a transformer may still give this one a way.
      const unrouted = !queue && !arrivesOrIsRefused(await call('POST', `${path}/route`, withinLimit({ message })));
      if (unrouted && warnedOf !== JSON.stringify(message)) {
        warnedOf = JSON.stringify(message);
        throw new Error('Nothing was sent: no queue would take this message, so it would be dropped or become a dead letter. Send it again to try all the same.');
      }
      await call('POST', `${path}/messages`, message);
      notify(`${unrouted ? 'The address has got it, but had no queue for it.' : 'Sent.'}${delayMs ? ` It is due in ${delay} s.` : ''}`);
    },
  });
}
