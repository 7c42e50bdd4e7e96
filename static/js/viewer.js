// The log viewer works by links alone. This adds scrolling to the cause, ranges by Shift+click, and keys.

const viewer = document.querySelector(".viewer");
const focused = document.getElementById(`L${viewer.dataset.focus}`) ?? viewer.querySelector(".compared .key");
if (!new URLSearchParams(location.search).has("start") && focused?.getBoundingClientRect().bottom > innerHeight * 0.85) {
  focused.scrollIntoView();
}

viewer.addEventListener("click", (event) => {
  const number = event.target.closest(".line > a");
  if (number && event.shiftKey) {
    event.preventDefault();
    const address = new URL(number.href);
    address.searchParams.set("lines", `${Number(viewer.dataset.focus) || 1}-${number.textContent}`);
    location.assign(address);
  }
});

document.addEventListener("keydown", (event) => {
  if (isShortcut(event)) document.querySelector(`[data-key="${CSS.escape(event.key)}"]`)?.click();
});
