// Web Locks, under which the tabs of an application take turns to renew its token.

// A leader holds its lock for ever, and the other tabs wait as long.
const LONGEST_LOCK = 4000;

wrap(/** @type {any} */ (window).LockManager?.prototype, "request", (proceed, _self, args) => {
  const name = `${SILENT}lock ${masked(String(args[0]))}`;
  const work = args.at(-1);
  if (shared.retired) return new Promise(() => {});
  if (shared.endless.has(name) || typeof work !== "function") return proceed();
  let done = expect(LONGEST_LOCK + shared.slowness, name);
  let release = () => {};
  args[args.length - 1] = (/** @type {unknown} */ lock) => {
    const waited = done;
    done = expect(LONGEST_LOCK + shared.slowness, name);
    waited();
    const until = native.now() + LONGEST_LOCK + shared.slowness;
    shared.lockedUntil = until;
    release = () => shared.lockedUntil === until && (shared.lockedUntil = 0);
    return work(lock);
  };
  return onSettled(proceed(), () => (release(), done()));
});
