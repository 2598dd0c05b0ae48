// Starting work on many messages, and following it.
import { call, get, queuePath } from './api.js';
import { ask, button, card, notify } from './dom.js';
import { messages, visible } from './format.js';
import { number, table, text } from './table.js';

const KINDS = {
  purge: { verb: 'Delete', past: 'Deleted', danger: true, text: 'This cannot be undone.', fields: [] },
  move: { verb: 'Move', past: 'Moved', fields: [{ label: 'To the queue', name: 'to', required: true }] },
  retry: {
    verb: 'Retry',
    past: 'Retried',
    text: 'Each goes back to the queue that it came from.',
    fields: [{ label: 'At most this many a second (optional)', name: 'perSecond', type: 'number', min: 1 }],
  },
};

const KIND_OF_ACTION = { DELETE: KINDS.purge, MOVE: KINDS.move, RETRY: KINDS.retry };

/** The ids of the jobs that were started here, and of those that were seen running. */
const followed = new Set();
const seenRunning = new Set();

/** The broker answers when the job has ended, or after two seconds. */
export async function ended(job) {
  while (job.state === 'RUNNING') job = await get(`/jobs/${job.id}`);
  return job;
}

function outcome(kind, job) {
  const how = { RUNNING: ' so far, and going on', STOPPED: ', and stopped early', FINISHED: '' }[job.state];
  return `${kind.past} ${messages(job.done)} of ${visible(job.queue)}${how}. ${job.skipped ? `${messages(job.skipped)} had to stay. ` : ''}${job.problem}`;
}

/** The selection is { filter } or { ids }; "which" says the same in words. The job takes no more than is counted here. */
export async function askToRun(action, queue, selection, which, words = {}) {
  const kind = { ...KINDS[action], ...words };
  const counting = await call('POST', `${queuePath(queue)}/count`, selection);
  if (counting.state === 'RUNNING') notify('Counting…');
  const { state, done: limit, mark, problem } = await ended(counting);
  if (state !== 'FINISHED') return notify(problem);
  if (limit === 0) return notify(`Nothing to ${kind.verb.toLowerCase()}: no such message is waiting in ${visible(queue)}. ${counting.hint ?? ''}`);
  ask({
    ...kind,
    title: `${kind.verb} ${messages(limit)} in ${visible(queue)}?`,
    text: `Counted just now: ${which}. Those that arrive later are left alone. ${kind.text ?? ''} ${counting.hint ?? ''}`,
    stoppable: true,
    async action({ to, perSecond }, signal) {
      const spec = { ...selection, limit, mark, to, perSecond: Number(perSecond ?? 0) };
      const { id } = await call('POST', `${queuePath(queue)}/${action}`, spec, { Prefer: 'respond-async' });
      followed.add(id);
      const cancelled = new Promise((resolve) => (signal.aborted ? resolve() : (signal.onabort = () => resolve())));
      const unknown = (failure) => `It is not known how the job on ${visible(queue)} ended. ${failure.message}`;
      try {
        const job = (await Promise.race([cancelled, get(`/jobs/${id}`)])) ?? (await call('DELETE', `/jobs/${id}`));
        notify(outcome(kind, job), job.state === 'STOPPED');
        if (job.state === 'RUNNING') ended(job).then((last) => outcome(kind, last), unknown).then((words) => notify(words, true));
      } catch (failure) {
        notify(unknown(failure), true);
      }
    },
  });
}

export function runningJobs() {
  const stop = (id) => button('Stop', () => call('DELETE', `/jobs/${id}`).then((job) => notify(`Stopped after ${messages(job.done)}.`, true)), 'changes');
  const list = table({
    columns: [text('Queue', 'queue'), text('Action', 'action'), text('User', 'user'), number('Done', 'done'), text('', 'id', stop)],
    key: (job) => job.id,
  });
  const node = Object.assign(card('Running jobs', list.node), { hidden: true });
  return {
    node,
    async refresh() {
      const all = await get('/jobs');
      const running = all.filter((job) => job.state === 'RUNNING');
      for (const job of all.filter(({ id, action }) => KIND_OF_ACTION[action] && !followed.has(id))) {
        if (job.state === 'RUNNING') seenRunning.add(job.id);
        else if (seenRunning.delete(job.id)) notify(outcome(KIND_OF_ACTION[job.action], job), true);
      }
      const someEnded = !node.hidden && running.length === 0;
      node.hidden = running.length === 0;
      list.show(running);
      if (someEnded) dispatchEvent(new Event('changed'));
    },
  };
}
