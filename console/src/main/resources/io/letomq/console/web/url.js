// How names and a page's place go into URLs. A page is at #/section/name?place.

/**
 * A name as one segment of a path. Browsers resolve . and .. even when they are escaped, so the broker takes =. and =.. for those.
 * @param {string} name
 */
export const segment = (name) => (name === '.' || name === '..' ? `=${name}` : encodeURIComponent(name));

/**
 * @param {string} section
 * @param {string} [name]
 */
export const pageUrl = (section, name) => `#/${section}${name ? `/${encodeURIComponent(name)}` : ''}`;

/** What the address bar asks for. */
export function route() {
  const [, section = '', name = '', query = ''] = /^#\/([^/?]*)\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  const place = new URLSearchParams(query);
  try {
    return { section, name: decodeURIComponent(name), place };
  } catch {
    // Typed by hand, such as 50%.
    return { section, name, place };
  }
}

/** @param {string} key */
export const remembered = (key) => route().place.get(key) ?? '';

/**
 * Keeps values in the address bar, where they survive Back and a reload. Empty ones are left out.
 * @param {string} key
 * @param {...string} values
 */
export function remember(key, ...values) {
  const { section, name, place } = route();
  place.delete(key);
  for (const value of values) if (value) place.append(key, value);
  history.replaceState(history.state, '', `${pageUrl(section, name)}${place.size ? `?${place}` : ''}`);
}
