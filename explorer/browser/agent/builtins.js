// The built-ins that the agent needs, saved before the page can replace them.

const native = {
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  requestAnimationFrame: window.requestAnimationFrame.bind(window),
  now: performance.now.bind(performance),
  computedStyle: window.getComputedStyle.bind(window),
  apply: Reflect.apply,
  describe: Object.getOwnPropertyDescriptor,
  define: Object.defineProperty,
};

/**
 * A method or getter as a plain function. A form's fields shadow its own members: `form.action`,
 * `form.submit` and even `form.getAttribute` may be inputs.
 * @param {object} prototype @param {string} name @returns {Callback}
 */
function unbind(prototype, name) {
  const member = native.describe(prototype, name);
  return Function.prototype.call.bind(member?.get ?? member?.value);
}

const listen = unbind(EventTarget.prototype, "addEventListener");
const unlisten = unbind(EventTarget.prototype, "removeEventListener");
const dispatch = unbind(EventTarget.prototype, "dispatchEvent");
const sourceText = unbind(Function.prototype, "toString");
const postToPort = unbind(MessagePort.prototype, "postMessage");

/**
 * Replaces a method, where the browser has it, with one that still looks native.
 * @param {any} owner @param {string} name
 * @param {(proceed: () => any, self: any, args: any[]) => any} around
 */
function wrap(owner, name, around) {
  if (typeof owner?.[name] !== "function") return;
  owner[name] = new Proxy(owner[name], {
    apply: (original, self, args) => around(() => native.apply(original, self, args), self, args),
  });
}

/** @param {any} owner @param {string} name @param {(made: any, args: any[]) => void} after */
function wrapConstructor(owner, name, after) {
  if (!owner[name]) return;
  owner[name] = new Proxy(owner[name], {
    construct(original, args, target) {
      const made = Reflect.construct(original, args, target);
      after(made, args);
      return made;
    },
  });
}

/** @param {any} owner @param {string} name @param {(proceed: () => void, self: any, value: any) => void} around */
function wrapSetter(owner, name, around) {
  const member = native.describe(owner, name);
  const original = member?.set;
  if (!original) return;
  native.define(owner, name, {
    ...member,
    set(value) {
      around(() => native.apply(original, this, [value]), this, value);
    },
  });
}

/** @type {{owner: any, name: string, value: unknown}[]} */
const ORIGINALS = [
  Array,
  Array.prototype,
  String.prototype,
  RegExp.prototype,
  Object,
  Math,
  Map.prototype,
  Set.prototype,
].flatMap((owner) =>
  Object.entries(Object.getOwnPropertyDescriptors(owner))
    .filter(([, member]) => typeof member.value === "function")
    .map(([name, member]) => ({ owner, name, value: member.value })),
);

/**
 * Runs `work` with the language's own methods in place, whatever the page did to them.
 * @template T @param {() => T} work @returns {T}
 */
function pristine(work) {
  const replaced = [];
  for (const { owner, name, value } of ORIGINALS) {
    if (owner[name] === value) continue;
    replaced[replaced.length] = { owner, name, value: owner[name] };
    owner[name] = value;
  }
  try {
    return work();
  } finally {
    for (const { owner, name, value } of replaced) owner[name] = value;
  }
}
