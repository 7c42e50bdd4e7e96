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
  field.value ||= sessionStorage.getItem(draftKey(field.dataset.draft)) ?? "";
  saveDraft(field);
  field.addEventListener("input", () => saveDraft(field));
  if (field.value !== field.defaultValue) {
    // Once htmx is listening, so that a restored draft gets its masks listed too.
    addEventListener("load", () => field.dispatchEvent(new Event("input")));
  }
}
document.querySelector("[data-forgets-drafts]")?.addEventListener("submit", () => sessionStorage.clear());
