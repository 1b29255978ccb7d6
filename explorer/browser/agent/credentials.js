// A page that signs out drops its token itself, even when the guard holds the request. All tabs share
// that storage, so the page is not allowed to.

const CREDENTIAL_NAME = /token|auth|sess|jwt|login|logged|credential|user|account|sid$/i;
const CREDENTIAL_VALUE = /eyJ[\w-]{10,}\.|token"\s*:\s*"[^"]/i;
const readStored = unbind(Storage.prototype, "getItem");
const removeStored = unbind(Storage.prototype, "removeItem");

// Sign-on libraries keep locks and the state of a trip under such names too, and must be able to clear them.
const ownKeys = new Set();
const isCallback = /[?#&]state=/.test(location.href);

/** @param {Storage} storage @param {string} key */
function holdsCredential(storage, key) {
  const value = readStored(storage, key);
  if (ownKeys.has(key) || (isCallback && shared.epoch === 0)) return CREDENTIAL_VALUE.test(value ?? "");
  return Boolean(value) && (CREDENTIAL_NAME.test(key) || CREDENTIAL_VALUE.test(value));
}

/** @param {Storage} storage @param {string} key @param {string} value */
function wipesCredential(storage, key, value) {
  if (CREDENTIAL_VALUE.test(readStored(storage, key) ?? "")) return !CREDENTIAL_VALUE.test(value);
  return holdsCredential(storage, key) && /^(|""|null|undefined|false|\{\})$/.test(value);
}

if (!config.passive) {
  wrap(Storage.prototype, "setItem", (proceed, self, [key, value]) => {
    if (readStored(self, key) === null) ownKeys.add(key);
    if (!shared.action.freeze && !wipesCredential(self, key, String(value))) proceed();
  });
  wrap(Storage.prototype, "removeItem", (proceed, self, [key]) => {
    if (!shared.action.freeze && !holdsCredential(self, key)) proceed();
  });
  wrap(Storage.prototype, "clear", (_proceed, self) => {
    for (const key of Object.keys(self)) {
      if (!shared.action.freeze && !holdsCredential(self, key)) removeStored(self, key);
    }
  });
  wrapSetter(Document.prototype, "cookie", (proceed, _self, text) => {
    const [, name, value] = /^([^=;]*)=?([^;]*)/.exec(String(text)) ?? [];
    const deletes = !value || /max-age=(0|-)|expires=[^;]*19[789]\d/i.test(text);
    if (!shared.action.freeze && !(deletes && CREDENTIAL_NAME.test(name))) proceed();
  });
  // A read in place of the deletion still gives the page the request object that it expects.
  for (const name of ["delete", "clear"]) {
    wrap(IDBObjectStore.prototype, name, (proceed, self) =>
      shared.action.freeze ? self.count() : proceed(),
    );
  }
}
