// A queue's messages, a page at a time.
import { get, queuePath } from './api.js';
import { bar, button, card, element, empty, facts } from './dom.js';
import { downloadButton } from './download.js';
import { size, time } from './format.js';
import { askToRun } from './jobs.js';
import { cursorPager } from './pager.js';
import { askToResend } from './resend.js';
import { remember, remembered } from './url.js';

const MAX_INDENT = 40;

function hexDump(bytes) {
  const lines = [];
  for (let offset = 0; offset < bytes.length; offset += 16) {
    const row = [...bytes.subarray(offset, offset + 16)];
    const digits = row.map((byte) => byte.toString(16).padStart(2, '0')).join(' ');
    const letters = row.map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '.')).join('');
    lines.push(`${offset.toString(16).padStart(8, '0')}  ${digits.padEnd(47)}  ${letters}`);
  }
  return lines.join('\n');
}

/** Null if it is not JSON. Only white space changes: a parsed copy would round numbers, and reorder and drop keys. */
function indented(text) {
  try {
    JSON.parse(text);
  } catch {
    return null;
  }
  let depth = 0;
  const newLine = (step) => `\n${'  '.repeat(Math.min(MAX_INDENT, (depth += step)))}`;
  return text.trim().replace(/"(?:[^"\\]|\\.)*"|[{[]\s*[}\]]|[{}[\],:]|\s+/g, (token) => {
    if (token === '{' || token === '[') return token + newLine(1);
    if (token === '}' || token === ']') return newLine(-1) + token;
    if (token === ',') return token + newLine(0);
    return token === ':' ? ': ' : token.trim();
  });
}

function contentOf(body) {
  const bytes = body.base64 == null ? new TextEncoder().encode(body.text ?? '') : Uint8Array.from(atob(body.base64), (char) => char.charCodeAt(0));
  const text = body.text ?? new TextDecoder().decode(bytes);
  return { bytes, text, isBinary: body.text == null && /[\x00-\x08\ufffd]/.test(text) };
}

function bodyViewer(body) {
  if (body.kind === 'none') return [empty('This message has no body.')];
  if (body.kind === 'large') return [empty('The body is over 1 MiB, so it is not shown. Download it.')];
  const { bytes, text, isBinary } = contentOf(body);
  const json = indented(text);
  const views = { ...(json && { JSON: () => json }), Text: () => text, Hex: () => hexDump(bytes) };
  const shown = element('pre', { tabIndex: 0 });
  const tabs = Object.keys(views).map((name) => button(name, () => choose(name)));
  function choose(name) {
    shown.textContent = views[name]();
    tabs.forEach((tab) => tab.setAttribute('aria-pressed', tab.textContent === name));
  }
  choose(isBinary ? 'Hex' : Object.keys(views)[0]);
  return [bar(...tabs, element('span', { className: 'muted' }, body.truncated ? 'Only the first 64 KiB are shown.' : '')), shown];
}

function actions(queue, selection, which) {
  const action = (name, text, className = '') => button(text, () => askToRun(name, queue, selection(), which()), `changes ${className}`);
  return [action('retry', 'Retry…'), action('move', 'Move…'), action('purge', 'Delete…', 'danger')];
}

/** For a message that waits. */
export function messageButtons(queue, message) {
  const others = actions(queue, () => ({ ids: [message.id] }), () => `message ${message.id}`);
  return [downloadButton(queue, message), button('Edit and resend…', () => askToResend(queue, message), 'changes'), ...others];
}

function details(message) {
  const withType = (name) => (message.propertyTypes[name] === 'STRING' ? name : `${name} (${message.propertyTypes[name]?.toLowerCase()})`);
  const about = facts([
    ['Id', message.id || null],
    ['Message id', message.messageId],
    ['Correlation id', message.correlationId],
    ['Subject', message.subject],
    ['Sent with', message.protocol],
    ['Durable', message.durable],
    ['Priority', message.priority],
    ['Failed deliveries', message.failures],
    ['Due', message.deliverAtMs ? time(message.deliverAtMs) : null],
    ['Expires', message.expiresAtMs ? time(message.expiresAtMs) : null],
    ['Group', message.groupId],
    ['Reply to', message.replyTo],
    ['Content type', message.contentType],
    ...Object.entries(message.properties).map(([name, value]) => [withType(name), value]),
  ]);
  return [about, ...bodyViewer(message.body)];
}

const muted = (value) => element('span', { className: 'muted' }, value);

export function messageRow(message, note, buttons) {
  const { text, isBinary } = contentOf(message.body);
  const start = isBinary || !text ? muted(`(${message.body.kind})`) : text.slice(0, 200);
  const row = element('details', { className: 'message' }, element('summary', {}, message.enqueuedAtMs ? muted(time(message.enqueuedAtMs)) : '', muted(note), start));
  row.addEventListener('toggle', () => row.append(element('div', {}, ...details(message), bar(...buttons))), { once: true });
  return row;
}

/** Rows that are listed again stay in place, so that a refresh closes none and takes no focus away. Each entry is [key, draw]. */
export function showRows(list, entries) {
  const drawn = new Map([...list.children].map((row) => [row.dataset.key, row]));
  const rows = entries.map(([key, draw]) => drawn.get(key) ?? draw());
  for (const row of [...list.children]) if (!rows.includes(row)) row.remove();
  rows.forEach((row, index) => {
    row.dataset.key = entries[index][0];
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
  });
}

export function heldMessages(queue) {
  const list = element('div');
  const node = Object.assign(card('Held by consumers, oldest first', list), { hidden: true });

  function entry({ holder, enqueuedAtMs, message }, index) {
    const note = `with ${holder.user} at ${holder.remoteAddress}`;
    const draw = () => (message ? messageRow(message, note, [downloadButton(queue, message)]) : empty(`${time(enqueuedAtMs)}, ${note}. Its content is not in memory.`));
    return [`${holder.id} ${enqueuedAtMs} ${message?.id ?? index} ${message?.failures}`, draw];
  }

  async function load() {
    const held = await get(`${queuePath(queue)}/held`);
    node.hidden = held.length === 0;
    showRows(list, held.map(entry));
  }

  return { node, load };
}

export function messageBrowser(queue) {
  let filter = remembered('filter');

  let latest = 0;
  const input = element('input', { className: 'grow', placeholder: "Filter, such as region = 'EU'", 'aria-label': 'Filter', value: filter });
  const list = element('div', {}, empty('Loading…'));
  const pages = cursorPager('after', load);
  const hint = element('p', { className: 'warning', role: 'status', hidden: true });

  const form = element('form', { className: 'bar' }, input, element('button', {}, 'Show'));
  // These follow the box as it is now: a filter that was typed and not yet shown must still count.
  const typed = () => input.value.trim();
  form.append(...actions(queue, () => ({ filter: typed() }), () => (typed() ? `the messages where ${typed()}` : 'all waiting messages')));
  form.onsubmit = (event) => {
    event.preventDefault();
    filter = typed();
    remember('filter', filter);
    pages.first();
  };

  function entry(message) {
    return [`${message.id} ${message.failures}`, () => messageRow(message, size(message.size), messageButtons(queue, message))];
  }

  async function load() {
    const after = pages.after();

    const mine = ++latest;
    const page = await get(`${queuePath(queue)}/messages?${new URLSearchParams({ filter, after })}`).catch((failure) => ({ failure }));
    if (mine !== latest) return;
    if (after && !page.next && page.messages?.length === 0) return pages.back();
    pages.show(page.next);
    hint.textContent = page.hint ?? '';
    hint.hidden = !page.hint;

    if (page.failure) list.replaceChildren(element('p', { className: 'bad', role: 'alert' }, page.failure.message));
    else if (page.messages.length) showRows(list, page.messages.map(entry));
    else list.replaceChildren(empty(page.next ? 'No match so far. The next page searches on.' : `No waiting message${filter ? ' matches' : ''}.`));
  }

  return { node: card('Messages', form, hint, list, pages.node), load };
}
