// Keeps a whole unsent form through a reload, a sign-in or a change of language.
// A draft lasts only as long as the tab, since logs can be sensitive.

const draftKey = (name) => `form:${name}`;
const DRAFT_FIELDS = ["text", "title", "labels", "status", "fixed_in", "space"];
// A lost tick would publish what was meant for few.
const DRAFT_TICKS = ["private", "internal"];

function readDraft(name) {
  return JSON.parse(sessionStorage.getItem(draftKey(name))) ?? {};
}

function saveDraft(form, name) {
  const sent = new FormData(form);
  const draft = readDraft(name);
  for (const field of DRAFT_FIELDS) {
    if (sent.has(field)) draft[field] = form.elements[field].value;
  }
  for (const tick of DRAFT_TICKS) draft[tick] = sent.has(tick);
  draft.shown = sent.getAll("shown");
  draft.mask = sent.getAll("mask");
  // A page shown after the session ended lists no files, and must not forget them.
  if (form.querySelector(".uploads")) draft.attachments = sent.getAll("attachments");
  try {
    sessionStorage.setItem(draftKey(name), JSON.stringify(draft));
  } catch {
    // The text is too large to keep, and an older one would be wrong.
    sessionStorage.setItem(draftKey(name), JSON.stringify({ ...draft, text: "" }));
  }
}

function addHiddenFields(parent, name, values = []) {
  for (const value of values) {
    parent?.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
}

// The choices count from now on, as hidden fields. The server's lists then replace them.
function restoreChoices(form, draft) {
  const masks = form.querySelector(".mask-panel");
  if (draft.shown?.length) masks?.replaceChildren();
  addHiddenFields(masks, "shown", draft.shown);
  addHiddenFields(masks, "mask", draft.mask);
  addHiddenFields(form.querySelector(".uploads"), "attachments", draft.attachments);
}

function restoreDraft(form, text, draft, { addsText }) {
  const given = text.value;
  // "Ask here" names the space, which outranks the draft's. So does its template, if nothing was written.
  const isBlank = !draft.text || [...(form.elements.space?.options ?? [])].some((one) => one.dataset.template === draft.text);
  for (const field of DRAFT_FIELDS) {
    if (isBlank && ["space", "text"].includes(field)) continue;
    if (field === "space" && new URLSearchParams(location.search).has("space")) continue;
    if (draft[field] && form.elements[field]) form.elements[field].value = draft[field];
  }
  if (addsText && !text.value.includes(given.trim())) text.value = `${text.value.trimEnd()}\n\n${given}`;
  for (const tick of DRAFT_TICKS) {
    if (form.elements[tick]) form.elements[tick].checked ||= Boolean(draft[tick]);
  }
  restoreChoices(form, draft);
}

for (const notice of document.querySelectorAll("[data-sent-draft]")) {
  sessionStorage.removeItem(draftKey(notice.dataset.sentDraft));
}
for (const text of document.querySelectorAll("[data-draft]")) {
  const { form } = text;
  const name = text.dataset.draft;
  const isQuoting = ["quote", "case"].some((name) => new URLSearchParams(location.search).has(name));
  const addsText = isQuoting || "addsText" in text.dataset;
  // A form that the server sent back already holds what was typed.
  if (addsText || !("wasSent" in text.dataset)) restoreDraft(form, text, readDraft(name), { addsText });
  if (isQuoting || ("wasSent" in text.dataset && form.id !== "look-up")) {
    // Or a reload would quote again, or send the form again as it was.
    history.replaceState(null, "", location.pathname + location.hash);
  }
  if (isQuoting) {
    text.focus();
    text.setSelectionRange(text.value.length, text.value.length);
  }
  const save = () => saveDraft(form, name);
  save();
  form.addEventListener("input", save);
  new MutationObserver(save).observe(form, { childList: true, subtree: true });
  if (text.value !== text.defaultValue || form.querySelector(".mask-panel > [name=shown]")) {
    // Once htmx is listening, so that a restored draft gets its masks listed too.
    addEventListener("load", () => text.dispatchEvent(new Event("input")));
  }
}

// A search box would flatten a log and an address could not hold it, so it goes to the home page's box.
const LONGEST_SEARCH = 300;
document.querySelector("[data-logs-go-to]").addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text");
  if (text.trim().includes("\n") || text.length > LONGEST_SEARCH) {
    event.preventDefault();
    sessionStorage.setItem("look-up", text);
    location.assign(`${event.target.dataset.logsGoTo}?pasted`);
  }
});
const lookUp = document.getElementById("look-up");
if (lookUp && sessionStorage.getItem("look-up")) {
  lookUp.elements.text.value = sessionStorage.getItem("look-up");
  sessionStorage.removeItem("look-up");
  lookUp.submit();
}

document.querySelector("[data-forgets-drafts]")?.addEventListener("submit", () => sessionStorage.clear());
