// Who may log in, and what each role may do.
import { call, get, list } from './api.js';
import { ask, bar, button, card, element, notify } from './dom.js';
import { visible } from './format.js';
import { table, text } from './table.js';
import { segment } from './url.js';

const ROLES = { label: 'Roles, with commas between them', name: 'roles' };
const PASSWORD = { name: 'password', type: 'password', autocomplete: 'new-password' };

/** @param {string} name */
const userPath = (name) => `/users/${segment(name)}`;
/** @type {(name: string) => Promise<{ roles: string[] } | undefined>} */
const sharedUser = async (name) => (await get(`/users?shared=true&name=${encodeURIComponent(name)}`))[0];
/** @type {(name: string, values: { password: string, roles: string }) => Promise<unknown>} */
const put = (name, { password, roles }) =>
  call('PUT', userPath(name), { password: password || null, roles: roles.split(',').map((role) => role.trim()).filter(Boolean) });

function askToAdd() {
  ask({
    title: 'New user',
    text: 'The user is kept in the store, so every node that serves from it knows the user.',
    fields: [{ label: 'Name', name: 'name', required: true, autocomplete: 'off' }, { ...PASSWORD, label: 'Password', required: true }, ROLES],
    verb: 'Create',
    async action(user) {
      if (await sharedUser(user.name)) throw new Error(`The user ${visible(user.name)} exists already. Change that one, or choose another name.`);
      await put(user.name, user);
    },
  });
}

/** @param {string} name */
async function askToChange(name) {
  const user = await sharedUser(name);
  if (!user) return notify('That user has been removed.');
  ask({
    title: `Change the user ${visible(name)}`,
    text: 'The change also applies to those who are logged in.',
    fields: [{ ...ROLES, value: user.roles.join(', ') }, { ...PASSWORD, label: 'New password (empty keeps the old one)' }],
    verb: 'Change',
    action: (values) => put(name, values),
  });
}

/** @param {string} name */
async function askToRemove(name) {
  const open = await list('/connections', { user: name, limit: 0 });
  ask({
    title: `Remove the user ${visible(name)}?`,
    text: `The user's connections and console sessions are closed. Connections open now: ${open.total}.`,
    verb: 'Remove',
    danger: true,
    action: () => call('DELETE', userPath(name)),
  });
}

/** @returns {import('./pages.js').Page} */
export function usersPage() {
  const users = table({
    columns: [
      text('Name', 'name'),
      { title: 'Roles', field: 'roles', value: (user) => user.roles.join(', ') },
      text('Kept in', 'shared', (shared) => (shared ? 'the store' : "this node's users.yaml")),
      text('', 'shared', (shared, { name }) =>
        (shared ? bar(button('Change…', () => askToChange(name), 'changes'), button('Remove…', () => askToRemove(name), 'danger changes')) : '')),
    ],
    key: (user) => `${user.shared} ${user.name}`,
    path: '/users',
    search: 'Search by name or role',
    whenEmpty: 'There are no users.',
  });
  const grants = table({
    columns: [text('Role', 'role'), text('On', 'match'), { title: 'May', field: 'permissions', value: (grant) => grant.permissions.join(', ') }],
    key: (grant) => JSON.stringify([grant.role, grant.match]),
    path: '/grants',
  });
  const note = element('p', { className: 'muted' }, 'For each address, only the closest match counts. Change these under security-settings in broker.yaml.');
  return {
    nodes: [
      bar(element('h1', {}, 'Users'), button('New user', askToAdd, 'primary changes')),
      element('section', { className: 'card' }, users.node),
      card('Roles', note, grants.node),
    ],
    refresh: () => Promise.all([users.refresh(), grants.refresh()]),
  };
}
