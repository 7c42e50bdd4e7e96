// A block of code has a button that copies it, and a command in a fix is copied by a click.

const copyButton = document.getElementById("copy-button").content.firstElementChild;
const PROMPT = /^\s*\$ /;
const COPIED_MS = 1500;

htmx.onLoad((added) => {
  for (const log of added.querySelectorAll(".body > .log:not(:has(.copy, a.fold))")) log.prepend(copyButton.cloneNode(true));
});

// In a fix, lines that follow a prompt are its output, unless a backslash carries the command on.
function commandsIn(lines) {
  if (!lines.some((line) => PROMPT.test(line))) return lines;
  const commands = [];
  for (const line of lines) {
    if (PROMPT.test(line) || commands.at(-1)?.endsWith("\\")) commands.push(line.replace(PROMPT, ""));
  }
  return commands;
}

function textOf(log) {
  const lines = [...log.querySelectorAll("pre > span")].map((line) => line.textContent.replace(/\n$/, ""));
  return (log.closest(".answer") ? commandsIn(lines) : lines).join("\n");
}

// navigator.clipboard is missing on a site that is served over plain HTTP, as many on a LAN are.
function copy(text, source) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  if (!document.execCommand("copy")) return document.removeEventListener("copy", fill);
  source.dataset.copied = copyButton.dataset.copied;
  source.classList.add("copied");
  setTimeout(() => source.classList.remove("copied"), COPIED_MS);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest(".copy");
  if (button) copy(textOf(button.parentElement), button);
  else if (target.matches(".answer .prose :not(a) > code") && getSelection().isCollapsed) copy(target.textContent, target);
});
