// The settings in force for a queue or an address, and what gave each its value.
import { call, get, queuePath } from './api.js';
import { ask, bar, button, card, element } from './dom.js';
import { visible } from './format.js';
import { table, text } from './table.js';

/**
 * @typedef {object} Setting
 * @property {string} name
 * @property {string} value
 * @property {boolean} ofQueue
 * @property {'QUEUE' | 'RULE' | 'DEFAULT'} source
 * @property {string | null} rule
 * @property {string | null} ruleKey
 * @property {string} description
 */

/** @param {Setting} setting */
function origin({ name, source, rule, ruleKey }) {
  if (source === 'RULE') return `the rule ${visible(rule)}${ruleKey === name ? '' : `, as ${ruleKey}`}`;
  return source === 'QUEUE' ? 'the queue' : 'the default';
}

/** @param {string} path of a queue or an address in the API */
export function settingsCard(path) {
  /** @type {Setting[]} */
  let settings = [];
  /** The queue whose own settings can be changed here, or empty. */
  let changeable = '';

  const list = table({
    columns: [
      text('Setting', 'name'),
      text('Value', 'value', (value) => (value === '' ? element('span', { className: 'muted' }, 'empty') : visible(value))),
      { title: 'Given by', value: origin },
      text('Meaning', 'description', (meaning) => element('span', { className: 'muted' }, meaning)),
      { title: '', value: (setting) => changeable && setting.ofQueue, render: (may, { name }) => (may ? button('Change…', () => askToChange(name), 'changes') : '') },
    ],
    key: (setting) => setting.name,
    whenEmpty: 'Every setting has its default.',
  });
  const all = Object.assign(button('Show all settings', toggle), { ariaPressed: 'false' });
  const note = element('span', { className: 'muted' });

  const show = () => list.show(settings.filter(({ source }) => all.ariaPressed === 'true' || source !== 'DEFAULT'));

  function toggle() {
    all.ariaPressed = String(all.ariaPressed !== 'true');
    show();
  }

  /** @param {string} name */
  async function askToChange(name) {
    const [setting] = await get(`${path}/settings?name=${name}`);
    const isFlag = ['true', 'false'].includes(setting.value);
    ask({
      title: `Change ${name}`,
      text: `${setting.description} The queue then has a value of its own, whatever the rules say.`,
      fields: [{ label: 'Value', name: 'value', value: setting.value, options: isFlag ? ['true', 'false'] : undefined }],
      verb: 'Change',
      action: ({ value }) => call('PATCH', queuePath(changeable), { settings: { [name]: value } }),
    });
  }

  /** @param {{ name: string, origin: string }} [queue] whose settings they are, unless they are an address's */
  async function refresh(queue) {
    settings = await get(`${path}/settings`);
    changeable = queue && queue.origin !== 'CONFIGURED' ? queue.name : '';
    note.textContent = changeable ? '' : 'Change these in broker.yaml.';
    show();
  }

  return { node: card('Settings', bar(all, note), list.node), refresh };
}
