// Builds elements. Text only ever enters as text nodes, so no name or body can become markup.
import { visible } from './format.js';
import { pageUrl } from './url.js';

export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes('-')) node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children);
  return node;
}

export const bar = (...children) => element('div', { className: 'bar' }, ...children);
export const card = (title, ...children) => element('section', { className: 'card' }, element('h2', {}, title), ...children);
export const empty = (text) => element('p', { className: 'empty' }, text);
export const link = (section, name) => element('a', { href: pageUrl(section, name) }, visible(name));
export const queueLink = (name) => link('queues', name);

/** One that changes something acts once, however often it is clicked meanwhile. */
export function button(text, action, className = '') {
  let busy = false;
  async function onclick(event) {
    if (className.includes('changes') && (busy || event.detail > 1)) return;
    busy = true;
    await Promise.resolve().then(action).catch((failure) => notify(failure.message));
    busy = false;
  }
  return element('button', { type: 'button', className, onclick }, text);
}

// A held Enter would press a button again and again, and confirm the dialog that it opens.
addEventListener('keydown', (event) => {
  if (event.repeat && event.key === 'Enter' && event.target.tagName !== 'TEXTAREA') event.preventDefault();
});

// Back would leave a question about one page standing over another.
addEventListener('hashchange', () => document.querySelectorAll('dialog').forEach((dialog) => dialog.close()));

let noticeTimer;

/** A lasting notice stays until it is dismissed, for whoever has looked away. */
export function notify(text, lasting = false) {
  const notice = document.querySelector('#notice');
  const dismiss = () => notice.replaceChildren();
  notice.replaceChildren(text, ...(lasting ? [' ', button('Dismiss', dismiss)] : []));
  clearTimeout(noticeTimer);
  if (!lasting) noticeTimer = setTimeout(dismiss, 10_000);
}

/**
 * A labelled input. With options it is a select. A form's data has a checkbox only if it is ticked.
 * @param {{ label: string, tag?: string, options?: string[], [property: string]: unknown }} description
 * @returns {HTMLLabelElement}
 */
export function field({ label, options, tag = options ? 'select' : 'input', ...properties }) {
  const input = element(tag, properties, ...(options ?? []).map((option) => new Option(option, option, false, option === properties.value)));
  return element('label', {}, label, input);
}

/**
 * Asks first. A refusal is shown in the dialog, so that what was typed is not lost.
 * Once the action has begun, Cancel is offered only if the action is stoppable: it then aborts the signal.
 * @param {{ title: string, text?: string | Node, fields?: (Parameters<typeof field>[0] | Node)[], verb: string, danger?: boolean, stoppable?: boolean,
 *   action: (values: any, signal: AbortSignal) => unknown }} question
 */
export function ask({ title, text = '', fields = [], verb, danger = false, stoppable = false, action }) {
  let running = null;
  const problem = element('p', { className: 'bad', role: 'alert' });
  // The second half of a double click must not answer the question that the first half raised.
  const confirm = element('button', { className: danger ? 'danger' : 'primary', onclick: (event) => event.detail < 2 }, verb);
  const cancel = button('Cancel', () => (running ? running.abort() : dialog.close()));
  const inputs = fields.map((each) => (each instanceof Node ? each : field(each)));
  const form = element('form', {}, element('h2', {}, title), element('p', {}, text), ...inputs, problem, bar(cancel, confirm));
  const dialog = element('dialog', { 'aria-label': title, onclose: () => dialog.remove() }, form);
  dialog.oncancel = () => {
    running?.abort();
    return !running;
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    running = new AbortController();
    confirm.disabled = true;
    cancel.disabled = !stoppable;
    const slow = setTimeout(() => (problem.textContent = stoppable ? '' : 'Waiting for the broker. This can no longer be cancelled.'), 1000);
    try {
      const answer = await action(Object.fromEntries(new FormData(form)), running.signal);
      if (answer?.hint) notify(answer.hint, true);
      dialog.close();
      dispatchEvent(new Event('changed'));
    } catch (failure) {
      // Browsers close a dialog at the second Escape, whatever it says.
      if (dialog.open) problem.textContent = failure.message;
      else notify(failure.message, true);
      confirm.disabled = cancel.disabled = false;
      (danger ? cancel : confirm).focus();
    } finally {
      running = null;
      clearTimeout(slow);
    }
  };
  document.body.append(dialog);
  dialog.showModal();
  if (danger) cancel.focus();
}

/** Large numbers with their names. Each entry is [name, value, class]. */
export function figures() {
  const node = element('dl', { className: 'figures' });
  const figure = ([name, value, className = '']) =>
    element('div', { className: 'card' }, element('dt', {}, name), element('dd', { className }, value));
  return { node, show: (entries) => node.replaceChildren(...entries.map(figure)) };
}

export function facts(entries) {
  const pair = ([name, value]) => [element('dt', {}, name), element('dd', {}, String(value))];
  return element('dl', { className: 'facts' }, ...entries.filter(([, value]) => value != null).flatMap(pair));
}
