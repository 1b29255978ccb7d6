// Rich-text and code editors: what they hold, and how they take text.

const EDITOR = "[contenteditable]:not([contenteditable=false])";
const PLACEHOLDER =
  "[contenteditable=false][class*=placeholder i], [data-slate-placeholder], [class$=-placeholder]:not(p), .ace_placeholder";
const EDITOR_TRIM = `${PLACEHOLDER}, textarea, style, [class*=gutter], [class*=line-numbers], [class*=measure], [role=toolbar], button`;
// What opens a list of people, records, emoji or commands.
const SUGGESTION_TRIGGERS = [" @a", " #1", " :sm", " /"];

/**
 * The box in which a code editor draws its text, if this is the tiny textarea that takes its keys.
 * A honeypot is as small, but has a name. @param {Element} field
 */
function drawnEditorOf(field) {
  if (tagOf(field) !== "textarea" || attribute(field, "name") || !isShown(field)) return null;
  const line = lineage(field).slice(0, 4);
  const isTiny = (/** @type {Element} */ box) => boxOf(box).width < 20 || boxOf(box).height < 5;
  const tiny = line.slice(0, 2).findLastIndex(isTiny);
  return tiny < 0 ? null : (line.slice(tiny).find((box) => !isTiny(box) && tagOf(box) !== "form") ?? null);
}

/** @param {Element} field */
function editorText(field) {
  const drawn = drawnEditorOf(field);
  const box = drawn ?? field;
  const trim = [...within(box, drawn ? EDITOR_TRIM : PLACEHOLDER)];
  const texts = box.ownerDocument.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  let text = "";
  while (text.length < 2000 && texts.nextNode()) {
    const node = texts.currentNode;
    if (trim.some((part) => part.contains(node))) continue;
    if (!drawn || isShown(/** @type {Element} */ (node.parentElement))) text += node.nodeValue;
  }
  return text.replace(/[\u200b\u2060\ufeff]/g, "").trim();
}

/** Gives an editor the focus, with the caret after its text. @param {any} field */
async function enterEditor(field) {
  rememberUntouched(field);
  field.focus({ preventScroll: true });
  if (tagOf(field) !== "textarea") {
    let last = field;
    while (last.lastChild && !last.lastChild.matches?.(`br, [contenteditable=false], ${PLACEHOLDER}`)) {
      last = last.lastChild;
    }
    field.ownerDocument.getSelection().collapse(last, last.length ?? 0);
  }
  // Editors keep a selection of their own, which follows the document's a moment later.
  await settle(0);
}

// Editors then fall back on a textarea or an editable element, which shows that they are there.
delete (/** @type {any} */ (window).EditContext);

wrapSetter(Document.prototype, "designMode", (proceed, self, mode) => {
  proceed();
  if (mode === "on") self.body?.setAttribute("contenteditable", "true");
});
