// Ctrl+Enter sends the form being typed in.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form.querySelector(".primary")?.click();
  }
});

// A double click must not post twice.
const DOUBLE_CLICK_MS = 2000;
const lastSent = new WeakMap();
document.addEventListener("submit", (event) => {
  if (event.timeStamp - (lastSent.get(event.target) ?? -Infinity) < DOUBLE_CLICK_MS) {
    event.preventDefault();
  } else {
    lastSent.set(event.target, event.timeStamp);
  }
});
