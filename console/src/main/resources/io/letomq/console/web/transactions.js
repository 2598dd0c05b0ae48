// The prepared XA branches that wait for their outcome.
import { call, get } from './api.js';
import { ask, bar, button, element, notify } from './dom.js';
import { messages, time } from './format.js';
import { number, table, text } from './table.js';
import { segment } from './url.js';

/**
 * @param {string} xid
 * @param {boolean} commit
 */
async function askToResolve(xid, commit) {
  const [branch] = await get(`/transactions?xid=${encodeURIComponent(xid)}`);
  if (!branch) return notify('That transaction has ended already.');
  const [sent, taken] = [messages(branch.sends), messages(branch.acks)];
  const verb = commit ? 'Commit' : 'Roll back';
  const effect = commit ? `This sends ${sent}, and removes ${taken} that it has consumed.` : `This drops ${sent} that it has sent, and returns ${taken} that it has consumed.`;
  ask({
    title: `${verb} this transaction?`,
    text: `${effect} Choose the outcome that the other resources of ${xid} had. It cannot be undone.`,
    verb,
    danger: true,
    action: () => (commit ? call('POST', `/transactions/${segment(xid)}/commit`) : call('POST', `/transactions/${segment(xid)}/rollback`)),
  });
}

export function preparedTable() {
  /** @param {string} xid */
  const buttons = (xid) => bar(button('Commit', () => askToResolve(xid, true), 'changes'), button('Roll back', () => askToResolve(xid, false), 'changes'));
  return table({
    columns: [text('Xid', 'xid'), number('Prepared', 'preparedAtMs', time), number('Sends', 'sends'), number('Acks', 'acks'), text('', 'xid', buttons)],
    key: (branch) => branch.xid,
    whenEmpty: 'No transaction is prepared.',
  });
}

/** @returns {import('./pages.js').Page} */
export function transactionsPage() {
  const list = preparedTable();
  const note = element('p', { className: 'muted' }, 'Each waits for its transaction manager. Resolve one here only if that manager is gone.');
  return { nodes: [element('h1', {}, 'Prepared transactions'), element('section', { className: 'card' }, note, list.node)], refresh: () => get('/transactions').then(list.show) };
}
