// What the dialogs that send and edit a message share.
import { button, element } from './dom.js';

const TYPES = ['string', 'boolean', 'byte', 'short', 'int', 'long', 'float', 'double', 'char', 'bytes'];
const MAX_REQUEST_BYTES = 1 << 20;
const TOO_LARGE = 'Nothing was sent: the console takes a body of up to about 750 KiB. Send a larger one with leto send.';

/** @typedef {{ name: string, type: string, value: string }} Property */

/**
 * Rows of typed properties. Values stay text all the way to the broker, so that no number is rounded.
 * @param {Property[]} given
 */
export function propertyEditor(given) {
  /** @type {Set<() => Property & { changed: boolean }>} */
  const rows = new Set();
  const more = button('Add a property', () => add().focus());
  const node = element('fieldset', {}, element('legend', {}, 'Properties'), more);

  /** @param {Property} [old] */
  function add(old) {
    const of = old ? ` of ${old.name}` : '';
    const name = element('input', { 'aria-label': 'Name', placeholder: 'Name', required: true, readOnly: Boolean(old), value: old?.name ?? '' });
    const type = element('select', { 'aria-label': `Type${of}` }, ...TYPES.map((each) => new Option(each, each, false, each === old?.type)));
    const value = element(/[\r\n]/.test(old?.value ?? '') ? 'textarea' : 'input', { 'aria-label': `Value${of}`, placeholder: 'Value', value: old?.value ?? '' });
    // A field changes line breaks, which is no edit.
    const shown = value.value;
    const read = () => ({
      name: old?.name ?? name.value.trim(),
      type: type.value,
      value: value.value,
      changed: type.value !== old?.type || value.value !== shown,
    });
    const remove = button('Remove', () => {
      rows.delete(read);
      row.remove();
      more.focus();
    });
    const row = element('div', { className: 'property' }, name, type, value, remove);
    rows.add(read);
    more.before(row);
    return name;
  }

  /** What differs from those that were given, as the API takes it. */
  function changes() {
    const all = [...rows].map((read) => read());
    const names = all.map(({ name }) => name);
    const twice = names.find((name, index) => names.indexOf(name) !== index);
    if (twice != null) throw new Error(`There are two properties called '${twice}'. Remove one.`);
    const changed = all.filter((row) => row.changed);
    return {
      properties: Object.fromEntries(changed.map(({ name, value }) => [name, value])),
      propertyTypes: Object.fromEntries(changed.map(({ name, type }) => [name, type])),
      remove: given.map(({ name }) => name).filter((name) => !names.includes(name)),
    };
  }

  given.forEach((old) => add(old));
  return { node, changes };
}

/**
 * A body as the API takes it.
 * @param {Blob} content
 * @param {boolean} asText
 */
export async function bodyOf(content, asText) {
  if (content.size > MAX_REQUEST_BYTES) throw new Error(TOO_LARGE);
  const bytes = new Uint8Array(await content.arrayBuffer());
  if (!asText) return { base64: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')) };
  try {
    return { text: new TextDecoder('utf-8', { fatal: true }).decode(bytes) };
  } catch {
    throw new Error('Nothing was sent: the file is not UTF-8 text.');
  }
}

/**
 * The broker would cut a larger request off without a word.
 * @param {object} request
 */
export function withinLimit(request) {
  if (new Blob([JSON.stringify(request)]).size > MAX_REQUEST_BYTES) throw new Error(TOO_LARGE);
  return request;
}
