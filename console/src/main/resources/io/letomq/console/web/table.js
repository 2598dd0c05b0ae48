// A table that is searched, sorted and paged. It is updated in place, so that refreshing takes neither focus nor selection away.
import { list } from './api.js';
import { bar, button, element, empty, notify } from './dom.js';
import { count, visible } from './format.js';
import { pager } from './pager.js';
import { remember, remembered } from './url.js';

const PAGE_ROWS = 50;
const TYPING_PAUSE_MS = 150;
/** A longer text may be broken across lines. */
const SHORT_TEXT = 24;
/** No name is longer, but a filter or a client's id may be. */
const MAX_TEXT = 1000;

const plain = (text) => visible(text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}…` : text);

/**
 * @typedef {object} Column
 * @property {string} title is empty for a column of buttons
 * @property {(row: any) => any} value sorts it. A cell is drawn again when this changes
 * @property {(value: any, row: any) => Node | string} [render]
 * @property {boolean} [numeric]
 * @property {string} [field] by which the broker can sort it
 */

/** @type {(title: string, field: string, render?: Column['render']) => Column} */
export const text = (title, field, render) => ({ title, field, value: (row) => row[field] ?? '', render });
/** @type {(title: string, field: string, render?: Column['render']) => Column} */
export const number = (title, field, render) => ({ title, field, value: (row) => row[field], render, numeric: true });

/**
 * With a path, refresh() has the broker search, sort and page its list. Without one, show(rows) sorts and pages here.
 * @param {object} options
 * @param {Column[]} options.columns
 * @param {(row: any) => unknown} options.key
 * @param {string} [options.whenEmpty]
 * @param {number} [options.sortBy] a column's index
 * @param {string} [options.search] the label of a search box, which needs a path
 * @param {(text: string) => void} [options.onSearch]
 * @param {string} [options.path] of a list in the API, with or without a query
 * @param {(rows: any[]) => any[]} [options.derive] adds to the rows that were fetched
 */
export function table({ columns, key, whenEmpty = '', sortBy = 0, search, onSearch, path, derive = (rows) => rows }) {
  const id = path?.split(/[/?]/)[1] ?? columns[0].title.toLowerCase();
  const sorted = remembered(`${id}.sort`);
  let column = columns.find(({ title }) => title && title === sorted.replace(/^-/, '')) ?? columns[sortBy];
  let descending = sorted ? sorted.startsWith('-') : Boolean(column.numeric);
  let wanted = remembered(`${id}.search`);
  let page = Math.max(0, parseInt(remembered(`${id}.page`), 10) - 1) || 0;
  let given = [];
  let drawn = new Map();
  let latest = 0;
  let typing;

  const heads = columns.map((each) => element('th', { scope: 'col', className: each.numeric ? 'numeric' : '' },
    each.title ? button(each.title, () => sort(each)) : element('span', { className: 'unseen' }, 'Actions')));
  const body = element('tbody');
  const grid = element('table', { className: 'list', hidden: true }, element('thead', {}, element('tr', {}, ...heads)), body);
  const note = empty('Loading…');
  const pages = pager((step) => turnTo(Math.max(0, page + step)));
  const box = element('input', { type: 'search', className: 'grow', placeholder: search, 'aria-label': search, value: wanted });
  box.oninput = () => {
    find(box.value);
    onSearch?.(box.value);
  };

  function setPage(index) {
    page = index;
    remember(`${id}.page`, page ? String(page + 1) : '');
  }

  function turnTo(index) {
    setPage(index);
    return refresh();
  }

  function sort(chosen) {
    descending = chosen === column ? !descending : Boolean(chosen.numeric);
    column = chosen;
    remember(`${id}.sort`, `${descending ? '-' : ''}${column.title}`);
    return turnTo(0);
  }

  function find(typed) {
    wanted = typed;
    remember(`${id}.search`, wanted);
    setPage(0);
    clearTimeout(typing);
    typing = setTimeout(() => refresh().catch((failure) => notify(failure.message)), TYPING_PAUSE_MS);
  }

  function compare(first, second) {
    const [a, b] = [column.value(first), column.value(second)];
    return (descending ? -1 : 1) * (column.numeric ? a - b : String(a).localeCompare(b));
  }

  const pageOf = (rows) => ({ rows: rows.sort(compare).slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS), total: rows.length });

  /** @returns {Promise<any[]>} the rows of the page */
  async function refresh() {
    if (!path) return draw(pageOf([...given]));
    const mine = ++latest;
    // To sort by what is worked out here takes the whole list.
    const part = column.field && { sort: `${descending ? '-' : ''}${column.field}`, offset: page * PAGE_ROWS, limit: PAGE_ROWS };
    const { rows, total } = await list(path, { search: wanted.trim(), ...part });
    return mine === latest ? draw(part ? { rows: derive(rows), total } : pageOf(derive(rows))) : rows;
  }

  function drawRow(row) {
    const cell = ({ title, numeric }) => element('td', { className: numeric ? 'numeric' : '', 'data-title': title });
    const line = drawn.get(key(row)) ?? { node: element('tr', {}, ...columns.map(cell)), values: [] };
    columns.forEach((each, index) => {
      const value = each.value(row);
      if (value === line.values[index]) return;
      line.values[index] = value;
      const node = line.node.children[index];
      node.replaceChildren((each.render ?? (each.numeric ? count : plain))(value, row));
      node.classList.toggle('long', Boolean(each.title) && node.textContent.length > SHORT_TEXT);
    });
    return [key(row), line];
  }

  function draw({ rows, total }) {
    const last = Math.max(0, Math.ceil(total / PAGE_ROWS) - 1);
    if (page > last) {
      page = last;
      return refresh();
    }
    const before = drawn;
    drawn = new Map(rows.map(drawRow));
    for (const [name, line] of before) if (!drawn.has(name)) line.node.remove();
    const focused = document.activeElement;
    [...drawn.values()].forEach(({ node }, index) => body.children[index] === node || body.insertBefore(node, body.children[index]));
    if (focused !== document.activeElement) focused.focus({ preventScroll: true });
    heads.forEach((head, index) => (head.ariaSort = columns[index] !== column ? null : descending ? 'descending' : 'ascending'));
    grid.hidden = total === 0;
    fit();

    note.hidden = total > 0;

    note.textContent = wanted.trim() ? `Nothing here matches “${wanted.trim()}”.` : whenEmpty;
    pages.show(`${count(page * PAGE_ROWS + 1)}–${count(page * PAGE_ROWS + rows.length)} of ${count(total)}`, page > 0, page < last);
    return rows;
  }

  /** Short texts are broken too, but only if a column would be out of view otherwise. */
  function fit() {
    grid.classList.remove('tight');
    grid.classList.toggle('tight', grid.offsetWidth > node.offsetWidth);
  }

  /** @param {any[]} rows */
  function show(rows) {
    given = rows;
    refresh();
  }

  const node = element('div', { className: 'table' }, search ? bar(box) : '', element('div', { className: 'scroller' }, grid), note, pages.node);
  new ResizeObserver(fit).observe(node);
  return { node, show, refresh, find };
}
