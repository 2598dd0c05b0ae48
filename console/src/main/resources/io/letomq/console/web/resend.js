// Editing a waiting message, such as a dead letter, and sending it on.
import { call, fetchFile } from './api.js';
import { ask, element, notify } from './dom.js';
import { messagePath } from './download.js';
import { visible } from './format.js';
import { ended } from './jobs.js';
import { bodyOf, propertyEditor, withinLimit } from './message-form.js';

const BROKERS_OWN = /^_(AMQ|LETO)_/;

/**
 * Null if the body cannot be edited as text.
 * @param {Blob} body
 */
async function textOf(body) {
  const bytes = await body.arrayBuffer();
  try {
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
    return text.includes('\0') ? null : text;
  } catch {
    return null;
  }
}

/**
 * Reads the whole body, since a list has only its beginning.
 * @param {string} path
 * @param {string} kind
 */
async function bodyEditor(path, kind) {
  if (kind !== 'text' && kind !== 'bytes') {
    return { nodes: [element('p', { className: 'muted' }, `The body (${kind}) stays as it is.`)], changes: async () => ({}) };
  }
  const old = await textOf(await fetchFile('GET', `${path}/body`));
  const area = element('textarea', { rows: 8, spellcheck: false, value: old ?? '' });
  const chooser = element('input', { type: 'file' });
  // A text area turns each line break into \n.
  const shown = area.value;

  async function changes() {
    const [file] = chooser.files;
    if (area.value === shown) return file ? bodyOf(file, kind === 'text') : {};
    if (file) throw new Error('A message has one body. Undo the edit of the text, or choose no file.');
    const text = old?.includes('\r\n') ? area.value.replaceAll('\n', '\r\n') : area.value;
    return kind === 'text' ? { text } : bodyOf(new Blob([text]), false);
  }

  return { nodes: [old === null ? '' : element('label', {}, 'Body', area), element('label', {}, 'Replace the body with a file', chooser)], changes };
}

/**
 * Only what was changed goes to the broker, which keeps the rest as it is.
 * @param {string} queue
 * @param {{ id: number | string, properties: Record<string, unknown>, propertyTypes: Record<string, string>, body: { kind: string } }} message
 */
export async function askToResend(queue, message) {
  if (message.body.kind === 'large') return notify('A message of over 1 MiB cannot be edited. Retry or move it.');
  const path = messagePath(queue, message);
  const body = await bodyEditor(path, message.body.kind);
  const editor = propertyEditor(Object.entries(message.properties)
    .filter(([name]) => !BROKERS_OWN.test(name))
    .map(([name, value]) => ({ name, type: message.propertyTypes[name].toLowerCase(), value: String(value) })));
  const origin = message.properties._AMQ_ORIG_QUEUE ?? message.properties._AMQ_ORIG_ADDRESS;
  ask({
    title: `Edit and resend message ${message.id}`,
    text: `It leaves ${visible(queue)} as the edited one is sent. What you do not change stays as it is.`,
    fields: [
      element('div', { className: 'stack' }, ...body.nodes),
      editor.node,
      { label: 'To the queue', name: 'to', required: origin == null, placeholder: origin == null ? '' : `back to ${visible(origin)}` },
    ],
    verb: 'Resend',
    async action({ to }) {
      const request = withinLimit({ ...editor.changes(), ...(await body.changes()), to });
      const job = await ended(await call('POST', `${path}/resend`, request));
      if (job.done === 0) throw new Error(`Nothing was sent. ${job.problem || 'The message has left the queue, or a consumer holds it.'}`);
      notify(`Resent message ${message.id} to ${visible(to || origin)}.`);
    },
  });
}
