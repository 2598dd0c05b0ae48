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
 * @param {{ title: string, text?: string, fields?: Parameters<typeof field>[0][], verb: string, danger?: boolean, action: (values: any) => unknown }} question
 */
export function ask({ title, text = '', fields = [], verb, danger = false, action }) {
  const problem = element('p', { className: 'bad', role: 'alert' });
  const confirm = element('button', { className: danger ? 'danger' : 'primary' }, verb);
  const cancel = button('Cancel', () => dialog.close());
  const inputs = fields.map(field);
  const form = element('form', {}, element('h2', {}, title), element('p', {}, text), ...inputs, problem, bar(cancel, confirm));
  const dialog = element('dialog', { 'aria-label': title, onclose: () => dialog.remove() }, form);
  // What has been sent cannot be called back.
  dialog.oncancel = () => !cancel.disabled;
  form.onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = cancel.disabled = true;
    try {
            const answer = await action(Object.fromEntries(new FormData(form)));
      if (answer?.hint) notify(answer.hint, true);

      dialog.close();
      dispatchEvent(new Event('changed'));
    } catch (failure) {
      problem.textContent = failure.message;
      confirm.disabled = cancel.disabled = false;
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
