// Logging in, choosing the page, and keeping it fresh.
// A page is { nodes, refresh, load }: refresh is cheap and repeats, load runs at first and after each change.
import { call, get } from './api.js';
import { clusterPage } from './cluster.js';
import { connectionsPage } from './connections.js';
import { deadLettersPage } from './dead-letters.js';
import { button, element } from './dom.js';
import { overviewPage } from './overview.js';
import { queuePage, queuesPage } from './queues.js';

const REFRESH_MS = 2000;
const PAGES = new Map([['queues', queuesPage], ['dead-letters', deadLettersPage], ['connections', connectionsPage], ['cluster', clusterPage]]);

const [main, nav, account, problem] = ['main', 'nav', '#account', '#problem'].map((selector) => document.querySelector(selector));
let page = null;
let loaded = false;
let timer;

function showLogin(reason = '') {
  page = null;
  nav.hidden = true;
  account.replaceChildren();
  problem.replaceChildren();
  const refusal = element('p', { className: 'bad', role: 'alert' }, reason);
  const field = (label, properties) => element('label', {}, label, element('input', { required: true, ...properties }));
  const form = element('form', { className: 'card login' },
    element('h1', {}, 'Log in'),
    field('User', { name: 'user', autocomplete: 'username' }),
    field('Password', { name: 'password', type: 'password', autocomplete: 'current-password' }),
    refusal,
    element('button', { className: 'primary' }, 'Log in'));
  form.onsubmit = (event) => {
    event.preventDefault();
    call('POST', '/session', Object.fromEntries(new FormData(form))).then(open, (failure) => (refusal.textContent = failure.message));
  };
  main.replaceChildren(form);
    form.elements.user.focus();
  fetch('login/methods').then((response) => response.json()).then((methods) => {
    if (methods.singleSignOn) form.append(button('Log in with single sign-on', () => location.assign('login/oidc')));
  }, () => {});

}

function showSession(session) {
  document.body.classList.toggle('view-only', !session.mayChange);
  nav.hidden = false;
  if (account.firstChild?.textContent === session.user) return;
  const logOut = () => call('DELETE', '/session').then(() => showLogin());
  account.replaceChildren(session.user, session.anonymous ? button('Log in', () => showLogin()) : button('Log out', logOut));
}

async function update() {
  const current = page;
  if (!current || document.hidden) return;
  clearTimeout(timer);
  try {
    showSession(await get('/session'));
    await current.refresh();
    if (!loaded && current === page) {
      loaded = true;
      await current.load?.();
    }
    problem.replaceChildren();
  } catch (failure) {
    if (current !== page) return;
    if (failure.status === 401) showLogin(nav.hidden ? '' : failure.message);
    else if (failure.status === 403) showLogin(failure.message);
    else problem.textContent = failure.message;
  }
  clearTimeout(timer);
  timer = setTimeout(update, REFRESH_MS);
}

function open() {
  const [, section = '', name] = location.hash.split('/');
  page = section === 'queues' && name ? queuePage(decodeURIComponent(name)) : (PAGES.get(section) ?? overviewPage)();
  loaded = false;
  for (const link of nav.children) link.ariaCurrent = link.hash === `#/${section}` ? 'page' : null;
  main.replaceChildren(...page.nodes);
  main.focus({ preventScroll: true });
  update();
}

addEventListener('hashchange', open);
addEventListener('changed', () => {
  loaded = false;
  update();
});
document.addEventListener('visibilitychange', update);
open();
