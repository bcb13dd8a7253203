// The inbox's keys and ticks. A key presses the control that names it in `data-key`.

const queue = document.getElementById("queue");
const keysOn = document.getElementById("keys-on");
const all = (selector) => [...queue.querySelectorAll(selector)];
const boxes = () => all("[data-ticks] [type=checkbox]:enabled");
const ticked = () => boxes().filter((box) => box.checked);
const rows = () => all(".item");
const isBusy = () => queue.querySelector(".htmx-request:not([data-quiet])") !== null;
const current = () => queue.querySelector(".item:has([aria-current]), .item[aria-current]");

// The queue is replaced whole. Its list keeps its place, and its ticks until they are acted on.
let kept = { scrolled: 0, ticks: [], place: 0 };
queue.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const sentTicks = detail.requestConfig.elt.hasAttribute("data-ticks");
  kept = {
    scrolled: document.getElementById("items")?.scrollTop ?? 0,
    ticks: sentTicks || !document.getElementById("items") ? [] : ticked().map((box) => box.id),
    place: sentTicks ? rows().indexOf(current()) : 0,
  };
});
queue.addEventListener("htmx:afterSwap", () => {
  document.getElementById("items")?.scrollTo(0, kept.scrolled);
  for (const box of boxes()) box.checked ||= kept.ticks.includes(box.id);
  // Where rows open nothing, the mark stays at the place of the one that was decided.
  if (current()?.ariaCurrent) mark(rows()[kept.place] ?? rows().at(-1));
  shown = current();
  current()?.scrollIntoView({ block: "nearest" });
  queue.querySelector(".detail").scrollIntoView({ block: "nearest" });
  refresh();
});

// The mark runs ahead of the answer. If none comes, it goes back to what is on the screen.
let shown = current();
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  queue.addEventListener(failure, ({ detail }) => {
    if (!detail.elt.matches(".item > a")) return;
    wanted = undefined;
    mark(shown);
  });
}

function mark(row) {
  all(".item [aria-current], .item[aria-current]").forEach((one) => (one.ariaCurrent = null));
  const link = row?.querySelector(":scope > a");
  if (row) (link ?? row).ariaCurrent = link ? "page" : "true";
  return link;
}

function refresh() {
  for (const control of all("[data-tick], [data-opens]")) control.hidden = false;
  for (const count of all("[data-ticked]")) count.textContent = `${ticked().length} ticked`;
}
refresh();

queue.addEventListener("change", refresh);
queue.addEventListener("pointerdown", () => waiting && decideNow());
queue.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.opens) document.getElementById(dataset.opens).showModal();
  if (!dataset.tick) return;
  for (const box of boxes()) box.checked = dataset.tick === "all";
  refresh();
});

keysOn.checked = localStorage.keys !== "off";
keysOn.addEventListener("change", () => (localStorage.keys = keysOn.checked ? "on" : "off"));

function move(step) {
  const next = rows()[current() ? rows().indexOf(current()) + step : 0];
  if (!next) return;
  // Marked at once, so that a second press goes on from there before the answer has come.
  const link = mark(next);
  next.scrollIntoView({ block: "nearest" });
  if (isBusy()) wanted = link?.href;
  else link?.click();
}
let wanted;
queue.addEventListener("htmx:afterSettle", () => {
  const link = wanted && all(".item > a:not([aria-current])").find((one) => one.href === wanted);
  wanted = undefined;
  if (link) setTimeout(() => link.click());
});

// What is typed between `e` and the arrival of the item that it is meant for.
let early;
function edit() {
  if (isBusy()) {
    early ??= "";
    return setTimeout(edit, 20);
  }
  const text = queue.querySelector(".detail textarea:not([readonly])");
  text?.closest("details")?.setAttribute("open", "");
  text?.focus();
  if (text && early) {
    text.setRangeText(early, text.selectionStart, text.selectionEnd, "end");
    text.dispatchEvent(new Event("input", { bubbles: true }));
  }
  early = undefined;
}

// A deciding key waits a moment, as it may be the start of a word typed outside the field.
const DECIDING = "adfsu";
const MAY_FOLLOW = "ejkx1234";
const WAIT = 300;
const PAUSE = 1000;
let waiting;
let typedAt = -PAUSE;
function decideNow() {
  const { key, timer } = waiting;
  clearTimeout(timer);
  waiting = undefined;
  press(key);
}

function isPartOfWord(key) {
  const isKnown = `${DECIDING}${MAY_FOLLOW}o?`.includes(key);
  const follows = waiting && !MAY_FOLLOW.includes(key);
  if (isKnown && !follows && performance.now() - typedAt > PAUSE) return false;
  if (waiting) say("That looked like typing, so nothing was decided. Press e to edit the text.");
  clearTimeout(waiting?.timer);
  waiting = undefined;
  if (follows || key !== " " || performance.now() - typedAt < PAUSE) typedAt = performance.now();
  return true;
}

function press(key) {
  const named = `[data-key="${CSS.escape(key)}"]`;
  const forTicked = queue.querySelector(`[data-ticks] ${named}`);
  const forShown = queue.querySelector(`${named}:not([data-ticks] *)`);
  const isDecision = (forTicked ?? forShown)?.form?.method === "post";
  // A decision is about what is on the screen, and not about what is on its way.
  if (isDecision && isBusy()) return;
  const isOnlyShown = forShown && ticked().every((box) => current()?.contains(box));
  if (isDecision && ticked().length && !isOnlyShown && key !== "u") {
    return forTicked ? forTicked.click() : say("Each needs a lesson of its own. Untick them first.");
  }
  // A long form's ticked parts are brought into sight before a key approves them.
  const lastPart = all(".part:has(:checked)").at(-1);
  if (key === "a" && lastPart?.getBoundingClientRect().bottom > innerHeight + 1) {
    return lastPart.scrollIntoView({ block: "center" });
  }
  if (forShown) return forShown.click();
  if (!forTicked || !current()) return;
  current().querySelector("[type=checkbox]").click();
  forTicked.click();
}

function say(text) {
  Object.assign(document.getElementById("trouble"), { textContent: text, hidden: false });
}

const MOVES = {
  j: () => move(1),
  k: () => move(-1),
  x: () => current()?.querySelector("[type=checkbox]")?.click(),
  e: edit,
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isHeld = event.ctrlKey || event.metaKey || event.altKey;
  if (target.matches("textarea") && !event.isComposing) {
    const sends = key === "Enter" && isHeld;
    if (sends || key === "Escape") target.blur();
    if (sends) (target.closest("details") ?? target.form)?.querySelector("button").click();
  }
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || isHeld || !keysOn.checked || document.querySelector("dialog[open]")) return;
  if (early !== undefined) {
    event.preventDefault();
    if (key.length === 1) early += key;
    if (key === "Backspace") early = early.slice(0, -1);
    return;
  }
  if (key.length !== 1 || (event.repeat && DECIDING.includes(key)) || isPartOfWord(key)) return;
  if (waiting) decideNow();
  const inRow = current()?.querySelector(`[data-row-key="${CSS.escape(key)}"]`);
  if (inRow) {
    inRow.click();
  } else if (Object.hasOwn(MOVES, key)) {
    event.preventDefault();
    MOVES[key]();
  } else if (DECIDING.includes(key)) {
    // It is about what is on the screen now, and not about what is on its way.
    if (!isBusy()) waiting = { key, timer: setTimeout(decideNow, WAIT) };
  } else if (!event.repeat) {
    press(key);
  }
});
