// What the page is still waiting for, and what it has changed.

// Of a body, which may be a stream.
const LONGEST_READING = 5000;
// The explorer gives a request up first, and tells us.
const GRACE = 1000;
// Workers and sockets need not answer at all.
const LONGEST_REPLY = 200;
const LONGEST_GREETING = 1500;
const SILENT = "silent ";
const MOST_REPEATS = 6;

/**
 * Notes that the page waits for something. Returns the function that ends the wait.
 * @param {number} limit @param {string} path
 */
function expect(limit, path = "") {
  const wait = { path, since: native.now(), until: native.now() + limit };
  shared.activity++;
  shared.pending.add(wait);
  return () => {
    shared.activity++;
    if (shared.pending.delete(wait) && !shared.pending.size) shared.onIdle();
  };
}

/** @param {unknown} url */
function pathOf(url) {
  return masked(URL.parse(String(url), document.baseURI)?.pathname ?? "");
}

/** @param {unknown} url */
function expectResponse(url) {
  const path = pathOf(url);
  notePoll(path);
  const exact = String(url).replace(/[\d.]{8,}/g, "");
  const times = (shared.asked.get(exact) ?? 0) + 1;
  shared.asked.set(exact, times);
  return shared.endless.has(path) || times > MOST_REPEATS ? () => {} : expect(shared.patience + GRACE, path);
}

/** @param {unknown} url */
function expectBody(url) {
  const path = `body ${pathOf(url)}`;
  return shared.endless.has(path) ? () => {} : expect(LONGEST_READING + shared.slowness, path);
}

/** @param {EventTarget} target @param {string[]} types @param {() => void} done */
function onFirst(target, types, done) {
  for (const type of types) listen(target, type, done, { once: true });
}

/** @param {Promise<unknown>} promise @param {() => void} done */
function onSettled(promise, done) {
  promise.then(done, done);
  return promise;
}

wrap(window, "fetch", (proceed, _self, [input]) =>
  shared.retired ? new Promise(() => {}) : onSettled(proceed(), expectResponse(input?.url ?? input)),
);

const openedUrls = new WeakMap();
wrap(XMLHttpRequest.prototype, "open", (proceed, self, [, url]) => (openedUrls.set(self, url), proceed()));
wrap(XMLHttpRequest.prototype, "send", (proceed, self) => {
  if (shared.retired) return;
  let done = expectResponse(openedUrls.get(self));
  onFirst(self, ["progress"], () => {
    const answered = done;
    done = expectBody(openedUrls.get(self));
    answered();
  });
  onFirst(self, ["loadend"], () => done());
  try {
    proceed();
  } finally {
    if (self.readyState !== XMLHttpRequest.OPENED) done();
  }
});
wrap(Navigator.prototype, "sendBeacon", (proceed) => shared.retired || proceed());

for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
  wrap(Response.prototype, name, (proceed, self) => onSettled(proceed(), expectBody(self.url)));
}
for (const [owner, names] of /** @type {[any, string][]} */ ([
  [Blob.prototype, "text arrayBuffer"],
  [
    window.SubtleCrypto?.prototype,
    "digest sign verify encrypt decrypt importKey generateKey deriveKey deriveBits",
  ],
  [window.ServiceWorkerContainer?.prototype, "register"],
  [WebAssembly, "instantiate instantiateStreaming"],
])) {
  for (const name of names.split(" ")) wrap(owner, name, (proceed) => onSettled(proceed(), expect(1000)));
}
wrap(ReadableStreamDefaultReader.prototype, "read", (proceed) => onSettled(proceed(), expect(LONGEST_REPLY)));
for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
  wrap(FileReader.prototype, name, (proceed, self) => (proceed(), onFirst(self, ["loadend"], expect(1000))));
}
for (const [owner, name] of /** @type {[any, string][]} */ ([
  [IDBFactory, "open"],
  [IDBDatabase, "transaction"],
])) {
  wrap(owner.prototype, name, (proceed) => {
    const work = proceed();
    onFirst(work, ["success", "complete", "error", "abort", "blocked"], expect(1000));
    return work;
  });
}

/** A peer that once stays silent is not waited for again. @param {any} peer @param {number} limit */
function expectReply(peer, limit = LONGEST_REPLY) {
  const name = peer.url ? `${SILENT}${limit} ${pathOf(peer.url)}` : "";
  if (shared.endless.has(name)) return;
  const types = ["message", "error", "close", ...(shared.listeners.get(peer)?.keys() ?? [])];
  onFirst(
    peer,
    types.filter((type) => type !== "open"),
    expect(limit, name),
  );
}

const workerPorts = new WeakSet();
for (const name of ["Worker", "SharedWorker"]) {
  wrapConstructor(window, name, (worker) => (workerPorts.add(worker.port ?? worker), expectReply(worker)));
}
wrap(Worker.prototype, "postMessage", (proceed, self) => (proceed(), expectReply(self)));
wrap(
  window.ServiceWorker?.prototype,
  "postMessage",
  (proceed) => (proceed(), expectReply(navigator.serviceWorker)),
);
for (const name of ["WebSocket", "EventSource"]) {
  wrapConstructor(window, name, (socket) => {
    onFirst(socket, ["open", "error"], expect(LONGEST_GREETING));
    onFirst(socket, ["open"], () => expectReply(socket, LONGEST_GREETING));
  });
}

// A socket's messages have no headers, so the cause goes ahead of each; the addon takes it out.
const sendOnSocket = unbind(WebSocket.prototype, "send");
wrap(WebSocket.prototype, "send", (proceed, self) => {
  if (shared.retired) return;
  if (self.readyState === WebSocket.OPEN && shared.action.cause) sendOnSocket(self, shared.action.cause);
  proceed();
  notePoll(self.url);
  expectReply(self);
});

// Frameworks schedule their rendering with messages.
wrap(MessagePort.prototype, "postMessage", (proceed, self) => {
  shared.activity++;
  proceed();
  if (workerPorts.has(self)) expectReply(self);
});
listen(window, "message", () => shared.activity++);

/** A hidden frame that asks the identity provider for a token races a timer. @param {Node} node */
function expectSilentFrame(node) {
  if (node.nodeName !== "IFRAME") return;
  const source = attribute(/** @type {Element} */ (node), "src");
  const name = `${SILENT}frame ${pathOf(source)}`;
  if (!/[?&]prompt=none/.test(source) || shared.endless.has(name)) return;
  const done = expect(LONGEST_READING + shared.slowness, name);
  onFirst(node, ["load"], done);
  // The page removes it as soon as it has the answer, which may be before it has loaded.
  const watch = () =>
    node.isConnected && native.now() < until ? native.setTimeout(watch, 20) : node.isConnected || done();
  const until = native.now() + LONGEST_READING + shared.slowness;
  watch();
}

const mutations = new MutationObserver((records) => {
  shared.activity++;
  shared.changed = true;
  for (const record of records) {
    const { target, addedNodes } = record;
    // A control's label and marks come from a few levels below it.
    for (let at = target, level = 0; at && level < 4; at = parentNodeOf(at), level++) {
      const facts = shared.facts.get(at);
      if (
        facts &&
        (facts.uses.length || (level === 0 && record.attributeName && record.attributeName !== "style"))
      ) {
        facts.stale = true;
      }
    }
    for (const node of record.attributeName === "src" ? [target] : addedNodes) expectSilentFrame(node);
    if (document.readyState === "loading" || shared.added.length > 2000) continue;
    for (const node of record.attributeName === "href" ? [target] : addedNodes) {
      if (node.nodeType === Node.ELEMENT_NODE) {
        shared.added[shared.added.length] = /** @type {Element} */ (node);
      }
    }
  }
});

/** @param {Node} root */
function observeMutations(root) {
  mutations.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

// Watching the parser costs time, and the first look sees all that it built.
onFirst(document, ["readystatechange"], () => ((shared.changed = true), observeMutations(document)));
if (document.readyState !== "loading") observeMutations(document);

wrap(Element.prototype, "attachShadow", (proceed, self) => {
  const root = proceed();
  shared.shadowRoots.set(self, root);
  observeMutations(root);
  return root;
});

wrap(IntersectionObserver.prototype, "observe", (proceed, _self, [element]) => {
  proceed();
  if (!shared.awaitedInView.has(element)) {
    shared.awaitedInView.add(element);
    // Observers are told at the next frame.
    const done = expect(100);
    native.requestAnimationFrame(() => native.setTimeout(done));
  }
});
