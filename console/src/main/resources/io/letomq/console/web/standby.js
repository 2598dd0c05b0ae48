// What a node that is not live says of the one that is.
import { element } from './dom.js';

/** @typedef {{ liveNode: string | null, liveAddress: string | null, liveConsole: string | null }} NodeView */

/** @param {URL | Location} url */
const isLoopback = (url) => /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);

/**
 * A link to the page of the live node's console that is open here, or why there can be none.
 * @param {string | null | undefined} liveConsole
 * @returns {Node | string}
 */
export function consoleLink(liveConsole) {
  if (!liveConsole || !/^https?:/i.test(liveConsole) || !URL.canParse(liveConsole)) return '';
  const url = new URL(location.hash, liveConsole);
  if (isLoopback(url) && (!isLoopback(location) || url.origin === location.origin))
    return `Its console is at ${liveConsole} on its own machine. To reach it from here, set its http.bind or ha.console-url.`;
  return element('a', { href: url.href }, 'Open the console of the live node');
}

/** It is drawn again only when its words change, so that the link keeps the focus. */
export function liveNodeNote() {
  const node = element('p', { className: 'empty', hidden: true });
  let shown = '';
  return {
    node,
    /** @param {NodeView} view */
    show({ liveNode, liveAddress, liveConsole }) {
      const where = liveAddress ? `, which serves them at ${liveAddress}` : '';
      const words = `This node serves no clients now. ${liveNode ? `The live node is ${liveNode}${where}. ` : 'It knows of no live node.'}`;
      if (shown !== words + liveConsole + location.hash) node.replaceChildren(words, consoleLink(liveConsole));
      shown = words + liveConsole + location.hash;
    },
  };
}
