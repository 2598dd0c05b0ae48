// Logging in, choosing the page, and keeping it fresh.
import { call, get, SILENCE } from './api.js';
import { button, element, field } from './dom.js';
import { visible } from './format.js';
import { SECTIONS } from './pages.js';
import { consoleLink } from './standby.js';
import { pageUrl, route } from './url.js';

const REFRESH_MS = 2000;
const PATIENCE_MS = 5000;
/** A page spends at most a tenth of its time on loads that nobody asked for. */
const RESTS_PER_LOAD = 9;

const [main, absent, nav, account, problem] = ['main', '#absent', 'nav', '#account', '#problem'].map((selector) => document.querySelector(selector));
let page = null;
let loaded = null;
let timer;

/** With a problem, what is shown is marked as stale, or hidden if there is no such thing here. */
function showProblem(text = '', gone = false, link = '') {
  const shown = element('span', {}, text, ...(link ? [' ', link] : []));
  if (!text) problem.replaceChildren();
  else if (!shown.isEqualNode(problem.firstChild)) problem.replaceChildren(shown);
  main.classList.toggle('stale', text !== '');
  main.hidden = gone;
  absent.hidden = !gone;
}

/** The return from the identity provider carries no cookie, so the broker could not end an earlier session then. */
const signOn = () => call('DELETE', '/session').then(() => location.assign('login/oidc'));

function showLogin(reason = '') {
  page = null;
  nav.hidden = true;
  account.replaceChildren();
  showProblem();
  const refusal = element('p', { className: 'bad', role: 'alert' }, reason);

  const form = element('form', { className: 'card login' },
    element('h1', {}, 'Log in'),
    field({ label: 'User', required: true, name: 'user', autocomplete: 'username' }),
    field({ label: 'Password', required: true, name: 'password', type: 'password', autocomplete: 'current-password' }),
    refusal,
    element('button', { className: 'primary' }, 'Log in'));
  form.onsubmit = (event) => {
    event.preventDefault();
    call('POST', '/session', Object.fromEntries(new FormData(form))).then(open, (failure) => (refusal.textContent = failure.message));
  };
  main.replaceChildren(form);
  form.elements.user.focus();
  fetch('login/methods').then((response) => response.json()).then((methods) => {
    if (methods.singleSignOn) form.append(button('Log in with single sign-on', signOn));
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
  let excuse = SILENCE;
  const watchdog = setTimeout(() => current === page && showProblem(excuse, main.hidden), PATIENCE_MS);
  try {
    showSession(await get('/session'));
    const state = await current.refresh();
    excuse = 'The broker is slow to read its store, or does not answer. What is shown may be out of date.';
    if (current === page) await load(current, state);
    if (current === page) showProblem();
  } catch (failure) {
    if (current !== page) return;
    loaded = null;
    if (failure.status === 401) showLogin(nav.hidden ? '' : failure.message);
    else if (failure.status === 403) showLogin(failure.message);
    else showProblem(failure.message, [404, 503].includes(failure.status), consoleLink(failure.liveConsole));
  } finally {
    clearTimeout(watchdog);
  }
  clearTimeout(timer);
  timer = setTimeout(update, REFRESH_MS);
}

async function open() {
  const { section, name } = route();
  const { path, title, list, item } = SECTIONS.find((each) => each.path === section) ?? SECTIONS[0];
  page = name && item ? item(name) : list();
  document.title = [visible(name), title, 'Leto'].filter(Boolean).join(' · ');
  loaded = null;
  showProblem();
  for (const link of nav.children) link.ariaCurrent = link.hash === pageUrl(path) ? 'page' : null;
  main.replaceChildren(...page.nodes);
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  const [opened, left] = [page, history.state];
  main.ariaBusy = 'true';
  await update();
  if (!page || opened === page) main.ariaBusy = null;
  if (left && opened === page && document.activeElement === main) returnTo(left);
}

/** The browser cannot restore these itself, because a page is empty until the broker has answered. */
function returnTo({ top, href }) {
  scrollTo(0, top);
  [...main.querySelectorAll('a')].find((link) => link.href === href)?.focus({ preventScroll: true });
}

history.scrollRestoration = 'manual';
main.addEventListener('click', ({ target }) => {
  const link = target.closest('a');
  if (link) history.replaceState({ top: scrollY, href: link.href }, '');
});

nav.append(...SECTIONS.filter(({ title }) => title).map(({ path, title }) => element('a', { href: pageUrl(path) }, title)));
addEventListener('hashchange', open);
addEventListener('changed', () => {
  loaded = null;
  update();
});
addEventListener('unread', () => (loaded = null));
document.addEventListener('visibilitychange', update);
open();
