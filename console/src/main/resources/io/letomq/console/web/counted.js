// A question about messages that are counted afresh, and that bound what is then done.
import { Refusal } from './api.js';
import { ask, element, field } from './dom.js';

const CONFLICT = 409;

/**
 * If the broker finds more than was counted, it does nothing, and the question stands again with a new count.
 * What never stops growing could then never be removed, so from there on the operator may lift the bound.
 * @template Count
 * @param {object} question
 * @param {string} question.title
 * @param {string} question.verb
 * @param {() => Promise<Count>} question.count
 * @param {(count: Count) => string} question.describe what will happen
 * @param {(count: Count) => Record<string, number>} question.bounds the query by which the broker acts on no more
 * @param {(bounds: URLSearchParams, count: Count) => Promise<unknown>} question.act
 */
export async function askCounted({ title, verb, count, describe, bounds, act }) {
  let counted = await count();
  const words = element('span', { role: 'status' }, describe(counted));
  const anyway = Object.assign(field({ label: `${verb} even if more messages have come since`, type: 'checkbox', name: 'unbounded' }), { hidden: true });

  /** @param {{ unbounded?: string }} values */
  async function action({ unbounded }) {
    const most = unbounded ? [] : Object.entries(bounds(counted));
    try {
      await act(new URLSearchParams(most.map(([name, value]) => [name, String(value)])), counted);
    } catch (failure) {
      if (!(failure instanceof Refusal) || failure.status !== CONFLICT) throw failure;
      counted = await count();
      words.textContent = describe(counted);
      anyway.hidden = false;
      throw new Error('Nothing was changed, because there was more than you were shown. Above is a new count.');
    }
  }

  ask({ title, text: element('span', { className: 'stack' }, words, anyway), verb, danger: true, action });
}
