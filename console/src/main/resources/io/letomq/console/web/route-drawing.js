// A drawing of the ways from an address. The broker's router says which of them a sample message takes.
import { call } from './api.js';
import { bar, button, card, element, field, link } from './dom.js';
import { count, perSecond, visible } from './format.js';
import { propertyEditor } from './message-form.js';
import { segment } from './url.js';

/**
 * @typedef {object} Step
 * @property {keyof typeof KINDS} kind
 * @property {string} name
 * @property {boolean} taken
 * @property {string | null} filter
 * @property {string} detail
 * @property {number} messages is -1 if they are not counted
 * @property {Step[]} next
 */

/** What each kind is called, and the section that has a page for it. */
const KINDS = {
  ADDRESS: ['Address', 'addresses'],
  WILDCARD: ['Wildcard address', 'addresses'],
  DIVERT: ['Divert, which copies'],
  EXCLUSIVE_DIVERT: ['Exclusive divert'],
  ANYCAST_QUEUE: ['Anycast queue', 'queues'],
  MULTICAST_QUEUE: ['Subscription', 'queues'],
  NEW_QUEUE: ['New queue, made on demand'],
  REMOTE_QUEUE: ['Queue on another member'],
  RETROACTIVE_QUEUE: ['Kept for later subscribers'],
  BRIDGE: ['Bridge'],
  DEAD_LETTER: ['Dead letter', 'addresses'],
  DROPPED: ['Dropped'],
  REFUSED: ['Refused'],
  OMITTED: ['Not drawn'],
};
const LOSSES = ['DEAD_LETTER', 'DROPPED', 'REFUSED'];
const UNSAID = 'not stated';
const RATE = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });

/** @type {(step: Step) => Step[]} */
const flatten = (step) => [step, ...step.next.flatMap(flatten)];
/** @param {Step} step */
const keyOf = (step) => `${step.kind} ${step.name}`;
/** @type {(className: string, text: string) => HTMLElement | string} */
const line = (className, text) => text && element('div', { className }, text);

/**
 * @param {Step} step
 * @returns {HTMLElement}
 */
function draw(step) {
  const [label, section] = KINDS[step.kind];
  const box = element('div', { className: `stop ${step.taken ? 'taken' : ''} ${LOSSES.includes(step.kind) ? 'loss' : ''}` },
    line('muted', step.taken ? label : `${label} (not taken)`),
    element('strong', {}, section ? link(section, step.name) : visible(step.name)),
    step.filter ? element('code', {}, `where ${step.filter}`) : '',
    line('muted', step.detail),
    element('div', { className: 'rate' }));
  return element('li', {}, box, step.next.length ? element('ul', {}, ...step.next.map(draw)) : '');
}

/** @param {string} address */
export function routeDrawing(address) {
  /** @type {object} */
  let sample = { message: {} };
  let shape = '';
  let latest = 0;
  /** @type {Map<string, { messages: number, atMs: number }>} */
  let seen = new Map();
  const tree = element('ul');
  const problem = element('p', { className: 'bad', role: 'alert', hidden: true });
  const editor = propertyEditor([]);
  const trace = button('Trace', () => {
    const { value } = form.elements.routingType;
    const { properties, propertyTypes } = editor.changes();
    sample = { routingType: value === UNSAID ? null : value, message: { properties, propertyTypes } };
    return refresh();
  });
  const form = element('form', { className: 'stack sample', onsubmit: () => false },
    editor.node,
    field({ label: 'Sent as', name: 'routingType', options: [UNSAID, 'anycast', 'multicast'] }),
    bar(Object.assign(trace, { type: 'submit' })));

  /** @param {Step} root */
  function show(root) {
    // Drawn again only when more than the counts has changed, so that a link keeps the focus.
    const next = JSON.stringify(root, (key, value) => (key === 'messages' ? undefined : value));
    if (next !== shape) tree.replaceChildren(draw(root));
    shape = next;
    const [steps, before, atMs] = [flatten(root), seen, Date.now()];
    seen = new Map(steps.map((step) => [keyOf(step), { messages: step.messages, atMs }]));
    const rates = tree.querySelectorAll('.rate');
    steps.forEach((step, index) => {
      const earlier = before.get(keyOf(step));
      const rate = earlier ? `${RATE.format(perSecond(earlier, { ...step, atMs }, 'messages'))}/s, ` : '';
      if (step.messages >= 0) rates[index].textContent = `${rate}${count(step.messages)} in all`;
    });
  }

  async function refresh() {
    const mine = ++latest;
    const answer = await call('POST', `/addresses/${segment(address)}/route`, sample).catch((failure) => ({ failure }));
    if (mine !== latest) return;
    const { failure } = answer;
    // Silence is reported by the page as a whole, and a preview changes nothing.
    problem.hidden = !failure?.status;
    problem.textContent = failure?.message ?? '';
    tree.hidden = Boolean(failure);
    if (!failure) show(answer);
  }

  const legend = element('p', { className: 'muted' },
    'Solid boxes get the sample message, which is never sent. Of the anycast queues of one address, one gets it. A rate counts all that comes to a box, by any way.');
  const drawing = element('div', { className: 'scroller route', tabIndex: 0, role: 'group', 'aria-label': 'Ways from this address' }, tree);
  return { node: card('Where a message goes', legend, drawing, problem, element('details', {}, element('summary', {}, 'Change the sample message'), form)), refresh };
}
