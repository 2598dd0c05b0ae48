// Logging in, choosing the page, and keeping it fresh.
// A page is { nodes, refresh, load }: refresh is cheap and repeats. load reads the store, so it runs only at first,
// after each change made here, and when refresh returns something else than before.
import { call, get, SILENCE } from './api.js';
import { clusterPage } from './cluster.js';
import { connectionsPage } from './connections.js';
import { deadLettersPage } from './dead-letters.js';
import { button, element } from './dom.js';
import { overviewPage } from './overview.js';
import { queuePage, queuesPage } from './queues.js';

const REFRESH_MS = 2000;
const PATIENCE_MS = 5000;
/** A page spends at most a tenth of its time on loads that nobody asked for. */
const RESTS_PER_LOAD = 9;
const PAGES = new Map([['queues', queuesPage], ['dead-letters', deadLettersPage], ['connections', connectionsPage], ['cluster', clusterPage]]);

const [main, nav, account, problem] = ['main', 'nav', '#account', '#problem'].map((selector) => document.querySelector(selector));
let page = null;
let loaded = null;
let timer;

/** With a problem, what is shown is marked as stale, or hidden if there is no such thing here. */
function showProblem(text = '', gone = false) {
  if (problem.textContent !== text) problem.textContent = text;
  main.classList.toggle('stale', text !== '');
  main.hidden = gone;
}

function showLogin(reason = '') {
  page = null;
  nav.hidden = true;
  account.replaceChildren();
  showProblem();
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

async function load(current, state) {
  const began = Date.now();
  if (loaded && (loaded.state === state || began < loaded.restsUntil)) return;
  const mine = (loaded = { state, restsUntil: Infinity });
  await current.load?.();
  mine.restsUntil = Date.now() + RESTS_PER_LOAD * Math.min(Date.now() - began, PATIENCE_MS);
}

async function update() {
  const current = page;
  if (!current || document.hidden) return;
  clearTimeout(timer);
  const watchdog = setTimeout(() => current === page && showProblem(SILENCE, main.hidden), PATIENCE_MS);
  try {
    showSession(await get('/session'));
    const state = await current.refresh();
    if (current === page) await load(current, state);
    if (current === page) showProblem();
  } catch (failure) {
    if (current !== page) return;
    loaded = null;
    if (failure.status === 401) showLogin(nav.hidden ? '' : failure.message);
    else if (failure.status === 403) showLogin(failure.message);
    else showProblem(failure.message, [404, 503].includes(failure.status));
  } finally {
    clearTimeout(watchdog);
  }
  clearTimeout(timer);
  timer = setTimeout(update, REFRESH_MS);
}

function open() {
  const [, section = '', name] = location.hash.split('/');
  page = section === 'queues' && name ? queuePage(decodeURIComponent(name)) : (PAGES.get(section) ?? overviewPage)();
  loaded = null;
  showProblem();
  for (const link of nav.children) link.ariaCurrent = link.hash === `#/${section}` ? 'page' : null;
  main.replaceChildren(...page.nodes);
  main.focus({ preventScroll: true });
  update();
}

addEventListener('hashchange', open);
addEventListener('changed', () => {
  loaded = null;
  update();
});
document.addEventListener('visibilitychange', update);
open();
