// The buttons that turn the pages of a list. They go last in the element that holds the list.
import { button, element } from './dom.js';
import { remember, route } from './url.js';

/** @param {(step: number) => Promise<unknown>} turn is given 1 or -1 */
export function pager(turn) {
  const place = element('span', { className: 'muted', role: 'status' });
  const [previous, next] = [turner('Previous page', -1), turner('Next page', 1)];
  const node = element('div', { className: 'bar pager', hidden: true }, place, previous, next);

  /**
   * At either end it is only marked as disabled, since a disabled button would lose the keyboard's focus.
   * @param {string} label
   * @param {number} step
   */
  function turner(label, step) {
    const made = button(label, async () => {
      if (made.ariaDisabled === 'true') return;
      await turn(step);
      const list = node.parentElement;
      if (list && list.getBoundingClientRect().top < 0) list.scrollIntoView();
    });
    return made;
  }

  /**
   * @param {string} where
   * @param {boolean} hasPrevious
   * @param {boolean} hasNext
   */
  function show(where, hasPrevious, hasNext) {
    if (place.textContent !== where) place.textContent = where;
    previous.ariaDisabled = String(!hasPrevious);
    next.ariaDisabled = String(!hasNext);
    node.hidden = !hasPrevious && !hasNext;
  }

  return { node, show };
}

/**
 * For a list that the API gives a cursor at a time. The cursors that led to the present page are remembered under the key.
 * @param {string} key
 * @param {() => Promise<unknown>} load fetches the page that follows after(), and hands its next cursor to show()
 */
export function cursorPager(key, load) {
  let trail = route().place.getAll(key);
  /** @type {string | null | undefined} */
  let next;

  /** @param {string[]} cursors */
  function go(cursors) {
    trail = cursors;
    next = null;
    remember(key, ...trail);
    return load();
  }

  const back = () => go(trail.slice(0, -1));
  const buttons = pager(async (step) => (step < 0 ? back() : next && go([...trail, next])));
  return {
    node: buttons.node,
    after: () => trail.at(-1) ?? '',
    back,
    first: () => go([]),
    /** @param {string | null | undefined} cursor */
    show(cursor) {
      next = cursor;
      buttons.show(`Page ${trail.length + 1}`, trail.length > 0, Boolean(next));
    },
  };
}
