// The schema comes in the page, since a private site would want a token for it. No validator: that is another host.
SwaggerUIBundle({ dom_id: "#api-docs", spec: JSON.parse(document.getElementById("schema").textContent), validatorUrl: null, deepLinking: true });

const { theme } = document.documentElement.dataset;
const isDark = theme === "dark" || (theme === "auto" && matchMedia("(prefers-color-scheme: dark)").matches);
document.documentElement.classList.toggle("dark-mode", isDark);
