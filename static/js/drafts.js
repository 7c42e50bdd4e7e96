// Keeps a paste through a reload or a sign-in. It lasts only as long as the tab, since logs can be sensitive.

const draftKey = (name) => `draft:${name}`;

function saveDraft(field) {
  try {
    sessionStorage.setItem(draftKey(field.dataset.draft), field.value);
  } catch {
    // Too large to keep, and an older draft would be wrong.
    sessionStorage.removeItem(draftKey(field.dataset.draft));
  }
}

for (const notice of document.querySelectorAll("[data-sent-draft]")) {
  sessionStorage.removeItem(draftKey(notice.dataset.sentDraft));
}
for (const field of document.querySelectorAll("[data-draft]")) {
  const draft = sessionStorage.getItem(draftKey(field.dataset.draft)) ?? "";
  if (new URLSearchParams(location.search).has("quote")) {
    field.value = (draft && `${draft.trimEnd()}\n\n`) + field.value;
    history.replaceState(null, "", location.pathname + location.hash); // Or a reload would quote again.
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  }
  field.value ||= draft;
  saveDraft(field);
  field.addEventListener("input", () => saveDraft(field));
  if (field.value !== field.defaultValue) {
    // Once htmx is listening, so that a restored draft gets its masks listed too.
    addEventListener("load", () => field.dispatchEvent(new Event("input")));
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
