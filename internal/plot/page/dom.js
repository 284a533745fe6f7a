// Elements. Users' text enters the page only through these, as text nodes.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string[][]} pairs of a term and its value */
function pairList(pairs) {
  return element("dl", "", ...pairs.flatMap(([term, value]) => [element("dt", "", term), element("dd", "", value)]));
}

/**
 * Fills a menu, which stays hidden if it has no entries.
 * @param {string} id
 * @param {string[]} names
 * @param {number} chosen
 * @param {(index: number) => void} choose
 */
function menu(id, names, chosen, choose) {
  const select = /** @type {HTMLSelectElement} */ (byId(id));
  select.replaceChildren(...names.map((name) => new Option(name)));
  select.selectedIndex = chosen;
  select.onchange = () => choose(select.selectedIndex);
  /** @type {HTMLElement} */ (select.parentElement).hidden = names.length === 0;
}

/** @param {number} n */
function commas(n) {
  return n.toLocaleString("en-US");
}

/** @param {number} colour as 0xRRGGBB */
function hex(colour) {
  return "#" + colour.toString(16).padStart(6, "0");
}
