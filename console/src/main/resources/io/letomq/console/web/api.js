// Calls to the broker's API.
import { segment } from './url.js';

export class Refusal extends Error {
  constructor(status, text, liveConsole = null) {
    super(text);
    this.status = status;
    this.liveConsole = liveConsole;
  }
}

/** A little longer than the broker waits for its store. */
const TIMEOUT_MS = 70_000;

/** A number that JavaScript would round keeps its digits, as text. */
const exact = (_, value, context) => (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? (context?.source ?? value) : value);

export const SILENCE = 'The broker does not answer. What is shown may be out of date.';

const HEADERS = { 'X-Requested-With': 'console' };
const refusalOf = ({ status, headers }, answer) =>
  new Refusal(status, answer.error ?? `The broker answered with the status ${status}.`, headers.get('x-live-console'));

async function exchange(method, path, body, headers = {}) {
  const request = { method, headers: { ...HEADERS, ...headers }, body: JSON.stringify(body), signal: AbortSignal.timeout(TIMEOUT_MS) };
  const silence = method === 'GET' ? SILENCE : 'The broker does not answer, and may or may not have done this.';
  const [response, text] = await fetch(`api${path}`, request)
    .then(async (head) => [head, await head.text()])
    .catch(() => Promise.reject(new Refusal(0, silence)));
  const answer = response.headers.get('content-type')?.includes('json') ? JSON.parse(text, exact) : {};
  if (!response.ok) throw refusalOf(response, answer);
  return { answer, headers: response.headers };
}

export const call = async (method, path, body, headers) => (await exchange(method, path, body, headers)).answer;

/** Part of a list, and how many rows match in all. The query may have search, sort, offset, limit and any field. */
export async function list(path, query) {
  const { answer, headers } = await exchange('GET', `${path}${path.includes('?') ? '&' : '?'}${new URLSearchParams(query)}`);
  return { rows: answer, total: Number(headers.get('x-total-count')) };
}

/**
 * An answer of any size, which may take any time once it has begun.
 * @type {(method: string, path: string) => Promise<File>}
 */
export async function fetchFile(method, path) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), TIMEOUT_MS);
  const response = await fetch(`api${path}`, { method, headers: HEADERS, signal: patience.signal })
    .catch(() => Promise.reject(new Refusal(0, 'The broker does not answer.')))
    .finally(() => clearTimeout(timer));
  if (!response.ok) throw refusalOf(response, await response.json().catch(() => ({})));
  const content = await response.blob().catch(() => Promise.reject(new Refusal(0, 'The download broke off, and nothing was saved.')));
  const [, name = ''] = /filename="(.*)"/.exec(response.headers.get('content-disposition')) ?? [];
  return new File([content], name, { type: 'application/octet-stream' });
}

/** Tells the page if it failed for a reason that may pass. */
export const get = (path) => call('GET', path).catch((failure) => {
  if (failure.status === 0 || failure.status >= 429) dispatchEvent(new Event('unread'));
  throw failure;
});

export const queuePath = (name) => `/queues/${segment(name)}`;

/** Differs whenever a message has entered or left the queue, or changed hands. */
export const contentsOf = (queue) => [queue.name, queue.depth, queue.sent, queue.delivering, queue.scheduled].join();
