// Putting copies from a queue's history into a queue.
import { call, queuePath } from './api.js';
import { ask, button, notify } from './dom.js';
import { messages, time, visible } from './format.js';
import { ended } from './jobs.js';

/** @typedef {{ filter?: string, fromMs?: number, toMs?: number, outcome?: string }} Selection */

/**
 * Counts, and then asks. The replay takes nothing that leaves the queue after the count.
 * @param {string} queue
 * @param {Selection & { target: string, restart: boolean }} request
 * @param {string} which the same in words
 */
async function countAndAsk(queue, request, which) {
  const path = `${queuePath(queue)}/replay`;
  const target = visible(request.target);
  const counted = await ended(await call('POST', path, { ...request, dryRun: true }));
  if (counted.state !== 'FINISHED') throw new Error(counted.problem);
  const earlier = counted.done + counted.skipped;
  const past = earlier ? `The same replay was begun at ${time(counted.startedAtMs)}, and is past ${messages(earlier)}.` : '';
  if (counted.total === earlier) throw new Error(past ? `${past} Nothing is left, unless you begin anew.` : `No message in the history matches. ${counted.hint ?? ''}`);

  /** @param {{ id: number, state: string, done: number, skipped: number, problem: string }} job */
  async function report(job) {
    const finished = job.state === 'FINISHED';
    // Or the broker would take the same request for this one, and do nothing.
    if (finished) await call('DELETE', `/replays/${job.id}`);
    const rest = `${job.skipped ? `${messages(job.skipped)} could not be replayed. ` : ''}${job.problem}`;
    notify(`Replayed ${messages(job.done)} into ${target}${finished ? '' : ', and stopped early. Replay the same again to go on'}. ${rest}`, true);
    dispatchEvent(new Event('changed'));
  }

  ask({
    title: `Replay ${messages(counted.total - earlier)} into ${target}?`,
    text: `${past || 'Counted just now:'} ${which} Consumers of ${target} get each as a new message.`,
    verb: 'Replay',
    danger: true,
    async action() {
      const job = await call('POST', path, { ...request, countedAtMs: counted.startedAtMs });
      ended(job).then(report).catch((failure) => notify(`It is not known how the replay into ${target} ended. ${failure.message}`, true));
    },
  });
}

/**
 * @param {string} queue
 * @param {Selection} selection
 * @param {string} which the same in words
 */
export function askToReplay(queue, selection, which) {
  ask({
    title: `Replay from the history of ${visible(queue)}`,
    text: `${which} Nothing is sent until you have seen the count.`,
    fields: [
      { label: 'Into the queue', name: 'target', value: queue, required: true },
      { label: 'Begin anew, if the same replay was interrupted', name: 'restart', type: 'checkbox' },
    ],
    verb: 'Count',
    action: ({ target, restart }) => countAndAsk(queue, { ...selection, target, restart: Boolean(restart) }, which),
  });
}

/** @typedef {{ leftAtMs: number, outcome: string, leftBy: string | null, message: { id: number | string } }} Departure */

/** @type {(queue: string, left: Departure) => HTMLElement} */
export const replayButton = (queue, { leftAtMs, message }) => button('Replay…', () =>
  askToReplay(queue, { filter: `_LETO_ID = ${message.id}`, fromMs: leftAtMs, toMs: leftAtMs + 1 }, `Only message ${message.id}.`), 'changes');

/** @param {Departure} left */
export const howItLeft = ({ outcome, leftBy, leftAtMs }) => `${outcome}${leftBy ? ` by ${leftBy}` : ''} at ${time(leftAtMs)}`;
