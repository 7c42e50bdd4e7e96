// Offers names while an @mention is typed. Arrow keys choose, Enter or Tab takes, Escape leaves.

const TYPED_MENTION = /(?<![A-Za-z0-9_@＠])[@＠]([\p{L}\p{N}_.+-]{0,40})$/u;

for (const list of document.querySelectorAll("[data-names]")) {
  const text = list.previousElementSibling;
  const typedMention = () => TYPED_MENTION.exec(text.value.slice(Math.max(text.selectionEnd - 50, 0), text.selectionEnd));

  function show(names) {
    list.replaceChildren(...names.map((name) => Object.assign(document.createElement("li"), { role: "option", textContent: name })));
    list.hidden = !names.length;
    select(list.firstElementChild);
  }

  function select(option) {
    for (const one of list.children) one.ariaSelected = String(one === option);
  }

  function take(option) {
    const mention = typedMention();
    if (mention) {
      text.setRangeText(`@${option.textContent} `, text.selectionEnd - mention[0].length, text.selectionEnd, "end");
      text.dispatchEvent(new Event("input", { bubbles: true }));
    }
    show([]);
  }

  text.addEventListener("input", async () => {
    const typed = typedMention()?.[1];
    if (typed === undefined) return show([]);
    const url = new URL(list.dataset.names, location);
    url.searchParams.set("q", typed);
    url.searchParams.set("space", text.form.elements.space?.value ?? "");
    const response = await fetch(url).catch(() => null);
    // A slow answer may be for what was typed before.
    if (response?.ok && !response.redirected && typedMention()?.[1] === typed) show((await response.json()).names);
  });

  text.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing || event.ctrlKey || event.metaKey) return;
    const chosen = list.querySelector("[aria-selected=true]");
    const actions = {
      ArrowDown: () => select(chosen.nextElementSibling ?? list.firstElementChild),
      ArrowUp: () => select(chosen.previousElementSibling ?? list.lastElementChild),
      Enter: () => take(chosen),
      Tab: () => take(chosen),
      Escape: () => show([]),
    };
    if (actions[event.key]) {
      event.preventDefault();
      actions[event.key]();
    }
  });

  text.addEventListener("blur", () => show([]));
  list.addEventListener("mousedown", (event) => {
    event.preventDefault();
    if (event.target !== list) take(event.target);
  });
}
