// The address is the only state, so reload, Back and links all work alike.

/** @type {(keyof View)[]} */
const FILTERS = ["q", "kind", "method", "status", "sort", "route"];
/** @type {(keyof View)[]} */
const VIEW_PARTS = ["tab", ...FILTERS, "row", "request"];
const CLOSED = { row: "", request: "" };

function currentView() {
  const given = new URLSearchParams(location.hash.slice(1));
  return /** @type {View} */ (Object.fromEntries(VIEW_PARTS.map((name) => [name, given.get(name) ?? ""])));
}

/** @param {Partial<View>} view */
const addressOf = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;

/**
 * @param {Partial<View>} changes
 * @param {boolean} inPlace so that Back need not undo each letter or arrow key
 */
function go(changes, inPlace = false) {
  const address = addressOf({ ...currentView(), ...changes });
  if (address === location.hash) return;
  history[inPlace ? "replaceState" : "pushState"](null, "", address);
  render();
}

/**
 * @param {Partial<View>} view
 * @param {Child[]} children
 */
const link = (view, ...children) => element("a", { href: addressOf(view) }, ...children);

/**
 * The one way in which every tab is searched: each word must occur, in any letter case.
 * @param {string} query
 * @returns {(text: () => string) => boolean}
 */
function searchFor(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => {
    const all = words.length ? text().toLowerCase() : "";
    return words.every((word) => all.includes(word));
  };
}
