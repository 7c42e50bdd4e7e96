// A click on a line's number offers to mark it as the cause. The correction page does the same by keyboard.

const markForm = document.getElementById("mark");

function choose(line) {
  document.querySelector(".chosen")?.classList.remove("chosen");
  markForm.hidden = !line;
  if (line) {
    line.classList.add("chosen");
    markForm.elements.post.value = line.closest("[data-post]").dataset.post;
    markForm.elements.line.value = line.dataset.line;
    markForm.querySelector("button").focus();
  }
}

document.addEventListener("click", (event) => {
  const line = event.target.closest("[data-post] [data-line]");
  if (line && event.clientX - line.getBoundingClientRect().left < parseFloat(getComputedStyle(line).paddingLeft)) {
    choose(line);
  }
});
markForm.addEventListener("reset", () => choose(null));
markForm.addEventListener("keydown", (event) => event.key === "Escape" && choose(null));
