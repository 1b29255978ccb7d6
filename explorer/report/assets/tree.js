const DEEPEST_ROUTE = 30;
const OPEN_ROWS = 40;

/** @type {(name: string, path: string) => Route} */
const newRoute = (name, path) => ({ name, path, count: 0, children: new Map() });

/** @type {((path: string) => void) | undefined} */
let revealRoute;

/**
 * The tree is built when it is first seen.
 * @param {string} path
 */
function markRoute(path) {
  revealRoute ??= showTree(routeTree(LOGGED));
  revealRoute(path);
}

/**
 * The host, then each segment of the path.
 * @param {Entry} entry
 */
function segmentsOf(entry) {
  const [host, ...path] = entry.template.split("?")[0].split("/").slice(2, DEEPEST_ROUTE);
  return [host, ...path.filter(Boolean).map((segment) => `/${segment}`)];
}

/** @param {Entry[]} entries */
function routeTree(entries) {
  const root = { ...newRoute("All hosts", ""), count: entries.length };
  for (const entry of entries) {
    let route = root;
    for (const name of segmentsOf(entry)) {
      const child = route.children.get(name) ?? newRoute(name, route.path + name);
      route.children.set(name, child);
      child.count++;
      route = child;
    }
  }
  return root.children.size === 1 ? { ...[...root.children.values()][0], path: "" } : root;
}

/**
 * Branches are built when they open, a chunk at a time.
 * @param {Route} root
 * @returns {(path: string) => void} which shows a route as the chosen one
 */
function showTree(root) {
  /** @type {Map<string, HTMLElement>} */
  const items = new Map();
  const tree = byId("tree");
  /** @type {WeakMap<Element, { activate: () => void, toggle: (open: boolean) => void }>} */
  const actions = new WeakMap();

  /** @param {HTMLElement} item */
  function focus(item) {
    for (const other of tree.querySelectorAll("[tabindex='0']")) other.setAttribute("tabindex", "-1");
    item.tabIndex = 0;
    item.focus({ preventScroll: true });
    item.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  /** @param {(Node | string)[]} label */
  const treeItem = (...label) =>
    element("li", { role: "treeitem", tabIndex: -1 }, element("div", {}, element("i"), ...label));

  /**
   * @param {HTMLElement} group
   * @param {Route[]} routes
   */
  function addItems(group, routes) {
    group.append(...routes.slice(0, CHUNK).map((route) => routeItem(route)));
    if (routes.length <= CHUNK) return;
    const more = treeItem(`${figure(routes.length - CHUNK)} more…`);
    group.append(more);
    const activate = () => {
      addItems(group, routes.slice(CHUNK));
      focus(/** @type {HTMLElement} */ (more.nextElementSibling));
      more.remove();
    };
    actions.set(more, { activate, toggle() {} });
  }

  /** @param {Route} route */
  function routeItem(route) {
    const name = element("span", { className: route.name.includes("{") ? "variable" : "" }, route.name);
    const item = treeItem(name, element("small", {}, figure(route.count)));
    items.set(route.path, item);
    const group = element("ul", { role: "group" });
    if (route.children.size) item.ariaExpanded = "false";
    actions.set(item, {
      activate: () => go({ ...CLOSED, route: route.path }),
      toggle(open) {
        if (!route.children.size) return;
        item.ariaExpanded = String(open);
        if (!open) return group.remove();
        item.append(group);
        const routes = [...route.children.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
        if (!group.firstChild) addItems(group, routes);
      },
    });
    return item;
  }

  tree.onclick = ({ target }) => {
    const item = /** @type {HTMLElement} */ (target).closest("li");
    if (!item) return;
    focus(item);
    const onArrow = /** @type {HTMLElement} */ (target).matches("i");
    actions.get(item)?.toggle(!onArrow || item.ariaExpanded === "false");
    if (!onArrow) actions.get(item)?.activate();
  };

  tree.onkeydown = (event) => {
    const item = /** @type {HTMLLIElement} */ (event.target);
    const shown = [...tree.querySelectorAll("li")];
    const next = moved(event.key, shown.indexOf(item), shown.length, { ArrowUp: -1, ArrowDown: 1 });
    if (next !== undefined) focus(shown[next]);
    else if (event.key === "Enter" || event.key === " ") actions.get(item)?.activate();
    else if (event.key === "ArrowRight") actions.get(item)?.toggle(true);
    else if (event.key !== "ArrowLeft") return;
    else if (item.ariaExpanded === "true") actions.get(item)?.toggle(false);
    else focus(item.parentElement?.closest("li") ?? item);
    event.preventDefault();
  };

  const top = routeItem(root);
  top.tabIndex = 0;
  tree.append(top);
  // Level by level, while the tree is small.
  for (let level = [top]; level.length;) {
    for (const item of level) actions.get(item)?.toggle(true);
    const small = tree.querySelectorAll("li").length < OPEN_ROWS;
    level = small ? [...tree.querySelectorAll("li")].filter((item) => item.ariaExpanded === "false") : [];
  }
  return (path) => {
    for (const slash of path.matchAll(/\//g)) {
      actions.get(items.get(path.slice(0, slash.index)) ?? top)?.toggle(true);
    }
    tree.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    items.get(path)?.setAttribute("aria-selected", "true");
  };
}
