// Every page works without this file.

const trouble = document.getElementById("trouble");
const isQuiet = (event) => event.detail.elt.hasAttribute("data-quiet");

// A failed request swaps nothing, so whatever was typed is still there.
function report(event, problem) {
  if (isQuiet(event)) return;
  trouble.textContent = `${problem} What you typed is still here: try again.`;
  trouble.hidden = false;
}
document.addEventListener("htmx:sendError", (event) =>
  report(event, "The server cannot be reached."),
);
document.addEventListener("htmx:responseError", (event) =>
  report(event, `The server refused that, with HTTP ${event.detail.xhr.status}.`),
);
document.addEventListener("htmx:afterRequest", (event) => {
  if (event.detail.successful && !isQuiet(event)) trouble.hidden = true;
});

// A poll rests while nobody looks, and never reloads the page under somebody who is typing.
document.addEventListener("htmx:beforeRequest", (event) => {
  if (isQuiet(event) && document.hidden) event.preventDefault();
});
document.addEventListener("htmx:beforeOnLoad", (event) => {
  if (isQuiet(event) && /^hx-refresh:/im.test(event.detail.xhr.getAllResponseHeaders())) {
    event.preventDefault();
  }
});

function offerOwnZone(form) {
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const clock = (timeZone) => new Date(2e12).toLocaleString("en", { timeZone });
  form.elements.time_zone.value = form.querySelector("[data-name]").textContent = own;
  form.hidden = clock(own) === clock(form.dataset.zone);
}

htmx.onLoad(() => {
  document.querySelectorAll("[data-zone]").forEach(offerOwnZone);
  // The clipboard is there only on loopback and behind TLS.
  for (const button of document.querySelectorAll("button[data-copy]")) {
    button.hidden = !navigator.clipboard;
  }
});

// A link copies what it leads to, and a button the text before it.
async function copy(control) {
  const text = control.href
    ? fetch(control.href, { redirect: "error" }).then((answer) =>
        answer.ok ? answer.text() : Promise.reject(answer),
      )
    : control.previousElementSibling.textContent;
  control.dataset.label ??= control.textContent;
  try {
    // Safari takes text that is still on its way only in this form.
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": Promise.resolve(text) })]);
    control.textContent = "Copied";
  } catch {
    if (control.href) location.assign(control.href);
    else getSelection().selectAllChildren(control.previousElementSibling);
  }
  setTimeout(() => (control.textContent = control.dataset.label), 1500);
}

document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form[method=post] button")) event.preventDefault();
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(event.target)) menu.open = false;
  }
  const control = event.target.closest("[data-copy]");
  if (control && navigator.clipboard) {
    event.preventDefault();
    copy(control);
  }
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  const search = document.querySelector("[type=search]");
  if (event.key === "/" && search && !isTyping && localStorage.keys !== "off") {
    event.preventDefault();
    search.focus();
  }
});

document.addEventListener("input", ({ target }) => {
  const limit = Number(target.dataset.limit);
  if (!limit) return;
  const length = [...target.value.trim()].length; // in characters, as the server counts
  const counter = target.form.querySelector(".counter");
  counter.textContent = `${length} of ${limit} characters`;
  counter.classList.toggle("over", length > limit);
});
