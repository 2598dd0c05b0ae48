// Saving what the broker answers as a file.
import { fetchFile, queuePath } from './api.js';
import { button, element } from './dom.js';

const SAVING_MS = 60_000;

/**
 * Nothing is saved unless all of it has come.
 * @param {string} method
 * @param {string} path
 * @param {string} [name] unless the broker names the file
 */
export async function download(method, path, name) {
  const file = await fetchFile(method, path);
  const href = URL.createObjectURL(file);
  element('a', { href, download: name ?? file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

/** @type {(queue: string, message: { id: number | string }) => string} */
export const messagePath = (queue, message) => `${queuePath(queue)}/messages/${message.id}`;

/** @type {(queue: string, message: { id: number | string }, leftAtMs?: number) => HTMLElement} */
export const downloadButton = (queue, message, leftAtMs) =>
  button('Download', () => download('GET', `${messagePath(queue, message)}/body${leftAtMs ? `?leftAtMs=${leftAtMs}` : ''}`));
