// Ctrl+Enter sends the form being typed in.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form.querySelector("[data-default], .primary")?.click();
  }
});

// A double click must not post twice.
const DOUBLE_CLICK_MS = 2000;
const lastSent = new WeakMap();
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.timeStamp - (lastSent.get(event.target) ?? -Infinity) < DOUBLE_CLICK_MS) {
    event.preventDefault();
  } else {
    lastSent.set(event.target, event.timeStamp);
  }
});

function isShortcut(event) {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  return !(isTyping || event.ctrlKey || event.metaKey || event.altKey);
}

document.addEventListener("keydown", (event) => {
  const button = [...document.querySelectorAll("button[data-key]")].find((one) => one.dataset.key === event.key);
  if (button && isShortcut(event) && !event.repeat) button.click();
});

// The server writes times in UTC.
function showLocalTimes() {
  const language = document.documentElement.lang;
  for (const time of document.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    time.title = moment.toLocaleString(language, { dateStyle: "medium", timeStyle: "long" });
    if ("clock" in time.dataset) time.textContent = moment.toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
    if (/^[\d-]+$/.test(time.textContent)) time.textContent = moment.toLocaleDateString(language, { dateStyle: "medium" });
  }
}
// htmx calls this for the page, and for whatever is added to it later.
htmx.onLoad(showLocalTimes);

// A menu closes on Escape, or on a click elsewhere.
function closeMenus(event) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (event.key === "Escape" || (event.type === "click" && !menu.contains(event.target))) menu.open = false;
  }
}
document.addEventListener("click", closeMenus);
document.addEventListener("keydown", closeMenus);

// A choice in a filter takes effect at once. Typed text waits for Enter.
document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-applies-itself]") && target.matches("select, [type=checkbox]")) target.form.requestSubmit();
});

// A file chosen, dropped or pasted on the home page is looked up at once.
const lookUpFile = document.querySelector("#look-up [type=file]");
if (lookUpFile) {
  const form = lookUpFile.form;
  const send = () => {
    form.querySelector("[data-default]").classList.add("working");
    form.submit();
  };
  const take = (event, transfer) => {
    if (!transfer.files.length) return;
    event.preventDefault();
    lookUpFile.files = transfer.files;
    send();
  };
  lookUpFile.addEventListener("change", send);
  form.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  form.addEventListener("drop", (event) => take(event, event.dataTransfer));
  // Office programs put a picture of copied text beside the text.
  form.addEventListener("paste", (event) => event.clipboardData.getData("text") || take(event, event.clipboardData));
}

// A space's template fills a question in which nothing has been written yet.
document.getElementById("id_space")?.addEventListener("change", (event) => {
  const { form, options, selectedOptions } = event.target;
  const text = form.elements.text;
  const templates = [...options].map((option) => option.dataset.template);
  if (text && (!text.value.trim() || templates.includes(text.value))) text.value = selectedOptions[0].dataset.template;
});

// A browser may bring a page back from memory, with counts and marks that have changed since.
addEventListener("pageshow", (event) => {
  if (event.persisted && document.querySelector("[data-reloads-on-return]")) location.reload();
});
