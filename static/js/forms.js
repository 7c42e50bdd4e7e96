// What all forms share: asking before harm is done, and showing a refusal beside its field.

const confirmation = document.getElementById("confirm");

document.addEventListener("click", (event) => {
  const button = event.target.closest("button[data-confirm]");
  if (!button || !(button.formNoValidate || button.form.checkValidity())) return;
  event.preventDefault();
  confirmation.querySelector("p").textContent = button.dataset.confirm;
  confirmation.querySelector("[value=yes]").textContent = button.textContent;
  confirmation.returnValue = "";
  confirmation.onclose = () => confirmation.returnValue === "yes" && button.form.requestSubmit(button);
  confirmation.showModal();
});

// The server sends a refused form back to its page, with a message. This remembers which form it was.
const formsLike = (action) => [...document.forms].filter((form) => form.getAttribute("action") === action);
const typedFields = (form) => [...form.querySelectorAll("input[type=text]")];

document.addEventListener("submit", ({ target: form }) => {
  if (form.method !== "post") return;
  const action = form.getAttribute("action");
  const values = typedFields(form).map((field) => (field.autocomplete === "off" ? "" : field.value));
  sessionStorage.setItem("sent", JSON.stringify({ action, index: formsLike(action).indexOf(form), values }));
});

function placeRefusal(refusal, sent) {
  const form = formsLike(sent.action)[sent.index];
  const fields = form ? typedFields(form) : [];
  if (!fields.length) return;
  fields.forEach((field, index) => (field.value = sent.values[index] ?? ""));
  for (let fold = form.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  refusal.id = "refusal";
  form.append(refusal);
  fields[0].ariaInvalid = "true";
  fields[0].setAttribute("aria-describedby", refusal.id);
  fields[0].focus();
}

const lastForm = JSON.parse(sessionStorage.getItem("sent"));
sessionStorage.removeItem("sent");
const refusal = document.querySelector("[data-refusal]");
if (refusal && lastForm) placeRefusal(refusal, lastForm);

// htmx shows nothing of a failed request, and would put a whole sign-in page in a field's place.
function showFailure(source) {
  const place = source.closest("form, .property, .gap") ?? source;
  if (place.nextElementSibling?.matches("[data-failure]")) return;
  const message = Object.assign(document.createElement("p"), { className: "errorlist", role: "alert" });
  message.textContent = document.body.dataset.requestFailed;
  message.dataset.failure = "";
  place.after(message);
}
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr, elt } = event.detail;
  for (const old of document.querySelectorAll("[data-failure]")) old.remove();
  if (xhr.status >= 400 || xhr.responseURL.includes("/accounts/login/")) {
    event.preventDefault();
    showFailure(elt);
  }
});
document.addEventListener("htmx:sendError", (event) => showFailure(event.detail.elt));
