// The dialog that creates a queue or a subscription.
import { call } from './api.js';
import { ask } from './dom.js';

const PRESUMED = 'as its address';

/** @param {string} lines each as name=value */
function parseSettings(lines) {
  return Object.fromEntries(lines.split('\n').filter((line) => line.trim()).map((line) => {
    const [, name, value] = /^([^=:]+)[=:](.*)$/s.exec(line) ?? [];
    if (!name) throw new Error(`Write a setting as name=value, and not as “${line.trim()}”.`);
    return [name.trim(), value.trim()];
  }));
}

/** @param {string} [onAddress] */
export function askForQueue(onAddress = '') {
  ask({
    title: 'New queue',
    text: 'Each multicast queue of an address is a subscription, and gets a copy of every message. Its anycast queues take turns.',
    fields: [
      { label: 'Name', name: 'name', required: true },
      { label: 'Address (if it is not the name)', name: 'address', value: onAddress },
      { label: 'Routing type', name: 'type', options: [PRESUMED, 'anycast', 'multicast'] },
      { label: 'Filter (optional)', name: 'filter' },
      { label: 'Settings, one a line (optional)', name: 'settings', tag: 'textarea', rows: 2, placeholder: 'max-consumers=1' },
      { label: 'Durable', name: 'durable', type: 'checkbox', checked: true },
    ],
    verb: 'Create',
    action: ({ name, address, type, filter, settings, durable }) => call('POST', '/queues', {
      name,
      address: address || null,
      routingType: type === PRESUMED ? null : type,
      filter,
      settings: parseSettings(settings),
      durable: Boolean(durable),
    }),
  });
}
