// The triage page: keys, the preview pane, and keeping one's place after an action.

const triage = document.getElementById("triage");
const preview = document.getElementById("preview");
const cases = [...triage.querySelectorAll(".case")];
const previewed = () => triage.querySelector(".case[aria-current]");
let current = null;

for (const box of triage.querySelectorAll("[data-selects-group]")) {
  box.hidden = false;
  box.addEventListener("change", () => {
    for (const own of box.closest(".group").querySelectorAll(".case input")) own.checked = box.checked;
  });
}

function closePreview() {
  previewed()?.removeAttribute("aria-current");
  preview.replaceChildren();
}

// The reply shares its draft with the thread's own page, so moving on loses nothing.
async function openPreview(row) {
  if (!row || row === previewed()) return;
  previewed()?.removeAttribute("aria-current");
  row.ariaCurrent = "true";
  htmx.trigger(preview, "htmx:abort");
  preview.inert = true;
  await htmx.ajax("GET", row.dataset.preview, { source: preview, target: preview }).catch(() => null);
  if (row !== previewed()) return;
  preview.inert = false;
  const form = document.getElementById("answer");
  if (form) restoreDraft(form, form.elements.text, readDraft(`reply-${row.dataset.thread}`), { addsText: false });
}
preview.addEventListener("input", ({ target }) => saveDraft(target.form, `reply-${previewed().dataset.thread}`));

function moveTo(row) {
  row?.querySelector(".title").focus();
  if (previewed()) openPreview(row);
}

triage.addEventListener("focusin", ({ target }) => (current = target.closest(".case") ?? current));
document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-opens-preview]")) openPreview(target.closest(".case")).then(() => preview.scrollIntoView({ block: "nearest" }));
  if (target.closest("[data-closes-preview]")) leave();
});

// Escape steps back: out of a field to the row, and then out of the preview.
function leave() {
  if (!document.activeElement.matches(".bulk *, #answer *")) closePreview();
  (current ?? cases[0])?.querySelector(".title").focus();
}

const ensureSelection = () => triage.querySelector(".case :checked") ?? current?.querySelector("input").click();
const KEYS = {
  j: () => moveTo(cases[cases.indexOf(current) + 1]),
  k: () => moveTo(cases[Math.max(cases.indexOf(current) - 1, 0)]),
  x: () => current?.querySelector("input").click(),
  p: () => (previewed() ? closePreview() : openPreview(current ?? cases[0])),
  r: () => openPreview(current).then(() => preview.querySelector("textarea")?.focus()),
  e: () => {
    ensureSelection();
    triage.elements.status.focus();
  },
  a: () => {
    ensureSelection();
    triage.requestSubmit(triage.elements.take);
  },
};
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing) return leave();
  if (isShortcut(event) && cases.length && KEYS[event.key]) {
    event.preventDefault();
    KEYS[event.key]();
  }
});

// An action reloads the page. The place is then the same thread or, if it has left, the next.
function rememberPlace() {
  const onward = cases.slice(Math.max(cases.indexOf(current), 0)).map((row) => row.dataset.thread);
  if (current) sessionStorage.setItem("triage-place", JSON.stringify({ onward, isPreviewing: Boolean(previewed()) }));
}
triage.addEventListener("submit", rememberPlace);
preview.addEventListener("htmx:beforeOnLoad", ({ detail }) => detail.xhr.getResponseHeader("HX-Refresh") && rememberPlace());

const place = JSON.parse(sessionStorage.getItem("triage-place"));
sessionStorage.removeItem("triage-place");
if (place) {
  const rows = place.onward.map((thread) => cases.find((row) => row.dataset.thread === thread));
  const row = rows.find(Boolean) ?? cases.at(-1);
  moveTo(row);
  if (place.isPreviewing) openPreview(row);
}
