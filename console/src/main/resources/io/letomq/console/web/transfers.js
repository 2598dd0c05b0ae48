// Backups and migrations of the store.
import { call, get } from './api.js';
import { ask, bar, button, card, element, notify } from './dom.js';
import { download } from './download.js';
import { count } from './format.js';
import { number, table } from './table.js';

/** @typedef {{ id: number, kind: 'EXPORT' | 'MIGRATION' | 'DRY_RUN', target: string, state: string, stage: string, done: number, total: number, report: string[], problem: string }} Transfer */

/** @param {Transfer} transfer */
const nameOf = ({ kind, target }) => ({ EXPORT: 'Backup', MIGRATION: `Migration to ${target}`, DRY_RUN: `Check of a migration to ${target}` })[kind];

/** @param {Transfer} transfer */
function stateOf({ state, stage, done, total }) {
  if (state !== 'RUNNING') return state[0] + state.slice(1).toLowerCase();
  return `${stage || 'Starting'}: ${count(done)}${total < 0 ? '' : ` of ${count(total)}`} messages`;
}

function askToBackUp() {
  ask({
    title: 'Back up the store?',
    text: 'The file holds every message, and is not encrypted. Keep this tab open until it is saved. For a store of many gigabytes, run leto data export.',
    verb: 'Back up',
    action() {
      const name = `leto-${new Date().toISOString().slice(0, 19).replaceAll(':', '')}Z.leto`;
      download('POST', '/store/export', name)
        .then(() => `The backup is complete, as ${name}.`, (failure) => `No backup was made. ${failure.message}`)
        .then((words) => notify(words, true));
    },
  });
}

/** @param {boolean} dryRun */
function askToMigrate(dryRun) {
  ask({
    title: dryRun ? 'Check a migration' : 'Migrate the store?',
    text: dryRun
      ? 'This checks the new store’s login, rights and room, and estimates the time. It moves nothing.'
      : 'The broker copies everything into the new store, which must be empty, and carries on there. The present store is retired, and standbys exit until they are given the new one.',
    fields: [
      { label: 'JDBC URL, or a folder on the broker’s machine', name: 'to', required: true, placeholder: 'jdbc:postgresql://db/leto' },
      { label: 'Database user (optional)', name: 'user', autocomplete: 'off' },
      { label: 'Password (optional)', name: 'password', type: 'password', autocomplete: 'new-password' },
      { label: 'Schema (optional)', name: 'schema' },
      { label: 'Leave broker.yaml as it is', name: 'keepConfig', type: 'checkbox' },
    ],
    verb: dryRun ? 'Check' : 'Migrate',
    danger: !dryRun,
    action: ({ to, user, password, schema, keepConfig }) => call('POST', '/store/migrate',
      { to: to.trim(), user: user.trim() || null, password: password || null, schema: schema.trim() || null, dryRun, keepConfig: Boolean(keepConfig) }),
  });
}

/** @type {(running: boolean, transfer: Transfer) => Node | string} */
const stopButton = (running, transfer) => (running ? button('Stop…', () => ask({
  title: `Stop this: ${nameOf(transfer)}?`,
  text: 'The broker stays on its present store, unless a migration has begun to switch. Then that finishes.',
  verb: 'Stop',
  danger: true,
  action: () => call('DELETE', `/store/transfers/${transfer.id}`),
}), 'changes') : '');

export function transfersCard() {
  const list = table({
    columns: [
      number('Number', 'id'),
      { title: 'What', value: nameOf },
      { title: 'State', value: stateOf, render: (words, { state }) => element('span', { className: state === 'FAILED' ? 'bad' : '' }, words) },
      { title: 'Report', value: ({ report, problem }) => [...report, problem].join('\n').trim(), render: (lines) => lines },
      { title: '', value: ({ state }) => state === 'RUNNING', render: stopButton },
    ],
    key: (transfer) => transfer.id,
    whenEmpty: 'There has been none since this node started.',
  });
  const buttons = bar(
    button('Back up…', askToBackUp, 'changes'),
    button('Check a migration…', () => askToMigrate(true), 'changes'),
    button('Migrate…', () => askToMigrate(false), 'changes danger'));
  return { node: card('Backups and migrations', buttons, list.node), refresh: async () => list.show(await get('/store/transfers')) };
}
