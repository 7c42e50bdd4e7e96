// Keeps an open thread up to date. It asks less often the longer nothing happens, and not while hidden.
// Only the parts marked `data-live` that have changed are replaced, so folds and typing survive.

const timeline = document.getElementById("timeline");
const FIRST_WAIT_MS = { pending: 200, idle: 3000 };
const LONGEST_WAIT_MS = 60_000;
const BACK_OFF = 1.4;

// Each showing of a form has a new CSRF token, which is no change.
const fingerprint = (part) => part.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");
const asServed = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, fingerprint(part)]));
const isBeingEdited = (part) => part.querySelector(".editing, input[type=text]:not(:placeholder-shown), .chosen");

function show(part, place) {
  asServed.set(part.id, fingerprint(part));
  place(part);
  htmx.process(part);
  htmx.trigger(part, "htmx:load", { elt: part });
}

function replace(old, part) {
  show(part, () => {
    if (old.contains(document.activeElement)) {
      const focused = document.activeElement.closest("[id]").id;
      queueMicrotask(() => document.querySelector(`#${focused} :is(a, button, summary)`)?.focus({ preventScroll: true }));
    }
    for (const fold of [old, ...old.querySelectorAll("details[id]")].filter((one) => one.open)) {
      (fold === old ? part : part.querySelector(`#${fold.id}`))?.setAttribute("open", "");
    }
    old.replaceWith(part);
  });
}

// Returns whether all of it could be shown.
function update(page) {
  let isComplete = true;
  if (!page.getElementById("offer")) document.getElementById("offer")?.remove();
  // A reply may have moved away. Where a part is folded, the page does not tell.
  for (const post of page.querySelector(".gap") ? [] : timeline.querySelectorAll("[data-post]")) {
    if (!page.getElementById(post.id)) post.remove();
  }
  let previous = null;
  for (const part of page.querySelectorAll("[data-live]")) {
    const old = document.getElementById(part.id);
    const isEntry = part.parentElement.id === "timeline";
    if (!old && isEntry && previous) {
      show(part, () => previous.after(part));
    } else if (old && asServed.get(part.id) !== fingerprint(part)) {
      if (isBeingEdited(old)) isComplete = false;
      else replace(old, part);
    }
    if (isEntry) previous = document.getElementById(part.id);
  }
  return isComplete;
}

let wait = 0;
let timer = null;

async function poll() {
  const lastPost = [...timeline.querySelectorAll("[data-post]")].at(-1).dataset.post;
  const query = new URLSearchParams({ seen: timeline.dataset.stamp, post: lastPost });
  const response = await fetch(`${timeline.dataset.wait}?${query}`).catch(() => null);
  if (response?.status === 404) return;
  if (response?.status === 200) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const stamp = page.getElementById("timeline")?.dataset.stamp;
    if (!stamp) return; // The session has ended.
    if (update(page)) {
      timeline.dataset.stamp = stamp;
      wait = 0;
    }
  }
  pollLater();
}

function pollLater() {
  const isPending = timeline.dataset.stamp.endsWith("-");
  wait = Math.min(wait * BACK_OFF, LONGEST_WAIT_MS) || FIRST_WAIT_MS[isPending ? "pending" : "idle"];
  clearTimeout(timer);
  timer = setTimeout(() => document.hidden || poll(), wait);
}

function pollNow() {
  clearTimeout(timer);
  wait = 0;
  poll();
}

document.addEventListener("visibilitychange", () => document.hidden || pollNow());
pollLater();
