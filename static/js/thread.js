// Fields that are edited in place, the reply's preview, and links into a long thread's folded middle.

function stopEditing() {
  for (const form of document.querySelectorAll(".editing")) {
    form.previousElementSibling.querySelector("a")?.focus();
    form.remove();
  }
}

document.addEventListener("htmx:beforeRequest", ({ target }) => target.matches(".property a") && stopEditing());
htmx.onLoad((added) => added.matches(".editing") && added.querySelector("select, [type=text]")?.focus());
document.addEventListener("reset", ({ target }) => target.matches(".editing") && stopEditing());
document.addEventListener("keydown", ({ key, target }) => key === "Escape" && target.closest(".editing") && stopEditing());
document.addEventListener("field-saved", () => {
  stopEditing();
  pollNow();
});

// A preview of words that have changed since would mislead.
document.getElementById("id_text")?.addEventListener("input", () => document.getElementById("reply-preview")?.replaceChildren());

function reachLinkedPost() {
  const post = /^#post-(\d+)/.exec(location.hash)?.[1];
  const isFolded = post && !document.getElementById(`post-${post}`) && document.querySelector(".gap");
  if (isFolded && new URLSearchParams(location.search).get("post") !== post) location.replace(`?post=${post}${location.hash}`);
}
addEventListener("hashchange", reachLinkedPost);
reachLinkedPost();
