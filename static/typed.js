// What is typed into a form stays in this tab until it has been saved, so that moving on, a reload
// or signing in again loses nothing. A field with `autocomplete="off"` is never kept.
(() => {
  const user = document.querySelector("meta[name=user]")?.content;
  const prefix = `typed ${user} `;
  const pathOf = (form) => new URL(form.getAttribute("action") ?? "", location).pathname;
  const keyOf = (form) => prefix + pathOf(form);
  const load = (key) => JSON.parse(sessionStorage.getItem(key));
  const store = (key, kept) => sessionStorage.setItem(key, JSON.stringify(kept));
  const keys = () => Object.keys(sessionStorage).filter((key) => key.startsWith("typed "));
  const isPosted = (form) => form?.getAttribute("method") === "post";

  // Ticks and choices are kept only where they go with a text.
  function fieldsOf(form) {
    const choices = form.querySelector("textarea") && !form.matches("[data-ticks]");
    const kinds = `textarea, [type=text]${choices ? ", select, [type=checkbox]" : ""}`;
    const fields = [...form.querySelectorAll(kinds)];
    return fields.filter((one) => one.name && !one.readOnly && one.autocomplete !== "off");
  }
  // A tick is for the revision in its value, so it never comes back on a changed guard or draft.
  const nameOf = (field) => (field.type === "checkbox" ? `${field.name}=${field.value}` : field.name);
  const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
  function defaultOf(field) {
    if (field.type === "checkbox") return field.defaultChecked;
    if (!field.options) return field.defaultValue;
    return (field.querySelector("[selected]") ?? field.options[0])?.value;
  }
  // These say what the form read. They come back with the text, so that a change since is noticed.
  const marksOf = (form) => [...form.querySelectorAll("[name=read], [name=revision]")];

  function remember(form, sent = false) {
    // After a refusal the page itself holds the typed text, which is still not saved.
    const isRefused = document.querySelector(".errorlist, .notice.error:not([hidden])");
    const changed = fieldsOf(form).filter((one) => isRefused || valueOf(one) !== defaultOf(one));
    if (!changed.length) return sessionStorage.removeItem(keyOf(form));
    const pairs = (fields) => Object.fromEntries(fields.map((one) => [nameOf(one), valueOf(one)]));
    store(keyOf(form), { values: pairs(changed), marks: pairs(marksOf(form)), sent });
  }

  function restore(form) {
    const kept = load(keyOf(form));
    if (!kept || form.dataset.restored) return;
    form.dataset.restored = "yes";
    const same = (a, b) => String(a).trim() === String(b).trim();
    const lost = fieldsOf(form).filter(
      (one) => nameOf(one) in kept.values && !same(kept.values[nameOf(one)], valueOf(one)),
    );
    if (!lost.length) return fieldsOf(form).length && remember(form);
    for (const field of lost) {
      field[field.type === "checkbox" ? "checked" : "value"] = kept.values[nameOf(field)];
      field.closest("details:not(.menu)")?.setAttribute("open", "");
    }
    const current = marksOf(form).map((mark) => [mark, mark.value]);
    for (const [mark] of current) mark.value = kept.marks[mark.name] ?? mark.value;
    const note = document.getElementById("restored").content.firstElementChild.cloneNode(true);
    note.querySelector("button").addEventListener("click", () => {
      form.reset();
      for (const [mark, value] of current) mark.value = value;
      sessionStorage.removeItem(keyOf(form));
      note.remove();
    });
    lost[0].after(note);
  }

  function settle(isSaved) {
    for (const key of keys().filter((one) => load(one).sent)) {
      if (isSaved) sessionStorage.removeItem(key);
      else store(key, { ...load(key), sent: false });
    }
  }
  const hasError = (page) => page.querySelector(".errorlist, main .notice.error") !== null;

  const [arrival] = performance.getEntriesByType("navigation");
  const isAnswer = arrival.redirectCount > 0 || document.getElementById("secret") !== null;
  settle(user && isAnswer && !hasError(document));
  if (!user) return;

  htmx.onLoad(() => [...document.forms].filter(isPosted).forEach(restore));
  document.addEventListener("input", ({ target }) => isPosted(target.form) && remember(target.form));
  document.addEventListener("click", ({ target }) => {
    const cancelled = target.closest("form a.button")?.closest("form");
    if (cancelled) sessionStorage.removeItem(keyOf(cancelled));
  });
  document.addEventListener(
    "submit",
    ({ target: form, submitter }) => {
      if (form.matches("[data-signs-out]")) keys().forEach((key) => sessionStorage.removeItem(key));
      // A decision in the inbox can be undone, or may not use the text, so its text stays.
      else if (isPosted(form) && fieldsOf(form).length) {
        remember(form, !submitter?.closest("[data-key], .actions"));
      }
    },
    { capture: true },
  );
  document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
    if (requestConfig.verb !== "post") return;
    const isSentAway = /^hx-(refresh|redirect):/im.test(xhr.getAllResponseHeaders());
    const answer = new DOMParser().parseFromString(`<main>${xhr.responseText}</main>`, "text/html");
    settle(xhr.status < 300 && !isSentAway && !hasError(answer));
  });
  document.addEventListener("htmx:sendError", () => settle(false));
})();
