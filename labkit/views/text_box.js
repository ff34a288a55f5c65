// The browser's half of text_box.py.

const QUIET = 300; // ms without a key, after which an edit is sent
const PATIENCE = 2500; // ms without a reply, after which the student is told

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// The rule of `writing_direction` in labkit/text.py.
function writingDirection(text, otherwise) {
  const words = text.slice(0, 500).match(/\p{L}+/gu) ?? [];
  if (!words.length) return otherwise;
  return 4 * words.filter((word) => /^[\u0600-\u06ff]/.test(word)).length >= words.length ? "rtl" : "ltr";
}

// Whether it worked. The browser's storage may be full, or turned off.
function withStorage(action) {
  try {
    action(localStorage);
    return true;
  } catch {
    return false;
  }
}

function render({ model, el }) {
  const { key, words, aids, rows, direction } = model.get("setup");
  const field = rows > 1 ? element("textarea", { rows }) : element("input", { type: "text" });
  Object.assign(field, { placeholder: words.placeholder, ariaLabel: words.placeholder });
  const ticks = Object.keys(aids).map((value) => element("input", { type: "checkbox", value }));
  const status = element("span", { role: "status" });
  const versions = element("div");
  const others = element("details", {}, element("summary", {}, words.others), versions);
  const labels = ticks.map((tick) => element("label", {}, tick, aids[tick.value]));
  el.classList.add("labkit-box");
  el.append(field, element("div", {}, ...labels, status), others);

  let details, sitting, edit, unsaved, noted, unsent, impatient;
  const directionOf = (text) => writingDirection(text, direction);
  const ticked = () => ticks.filter((tick) => tick.checked).map((tick) => tick.value);
  const alike = (a, b) => JSON.stringify(a) === JSON.stringify(b);

  function say(state) {
    status.textContent = words[state] ?? "";
    status.className = state;
  }

  function list(texts) {
    others.hidden = !texts.length;
    versions.replaceChildren(...texts.map((text) => element("p", { dir: directionOf(text) }, text)));
  }

  function fill(draft) {
    if (!sitting || field.value !== draft.text || !alike(details, draft.details)) {
      [sitting, edit] = [crypto.getRandomValues(new Uint32Array(3)).join("-"), 0];
      field.value = draft.text;
    }
    details = draft.details;
    field.dir = directionOf(field.value);
    for (const tick of ticks) tick.checked = draft.aids.includes(tick.value);
  }

  function show() {
    const draft = model.get("shown");
    if (!draft.turn) return;
    list(draft.others);
    if (unsaved && alike(details, draft.details)) return; // what is in the box is newer
    send();
    clearTimeout(impatient);
    unsaved = null;
    fill(draft);
    say(draft.text ? "saved" : "");
  }

  function wait() {
    clearTimeout(impatient);
    if (status.className === "noted" && noted) return;
    say(noted ? "saving" : "unkept");
    if (noted) impatient = setTimeout(() => say("noted"), PATIENCE);
  }

  function change() {
    field.dir = directionOf(field.value);
    unsaved = { text: field.value, aids: ticked(), details, sitting, edit: ++edit, at: Date.now() };
    noted = withStorage((storage) => storage.setItem(key + sitting, JSON.stringify(unsaved)));
    wait();
    clearTimeout(unsent);
    unsent = setTimeout(send, QUIET);
  }

  function send() {
    clearTimeout(unsent);
    if (unsaved) model.send(unsaved);
  }

  function saved(reply) {
    withStorage((storage) => {
      const note = JSON.parse(storage.getItem(key + reply.sitting));
      if (note?.edit <= reply.edit) storage.removeItem(key + reply.sitting);
    });
    if (unsaved?.sitting !== reply.sitting || unsaved.edit !== reply.edit) return;
    unsaved = null;
    clearTimeout(impatient);
    say("saved");
    list(reply.others);
  }

  // Send what a closed tab or a dead kernel left behind, and show it without waiting for the kernel.
  function recover() {
    const notes = [];
    withStorage((storage) => {
      for (const name of Object.keys(storage)) if (name.startsWith(key)) notes.push(JSON.parse(storage[name]));
    });
    for (const note of notes.sort((a, b) => a.at - b.at)) {
      model.send(note);
      if (!alike(note.details, details)) continue;
      fill(note);
      [unsaved, noted] = [note, true];
      wait();
    }
  }

  const look = () => (unsaved ? send() : model.send({}));

  function leave(event) {
    send();
    if (unsaved && !noted) event.preventDefault();
  }

  field.addEventListener("input", change);
  field.addEventListener("blur", send); // before the click on a button that reads the text
  field.addEventListener("focus", look);
  for (const tick of ticks) tick.addEventListener("change", () => (change(), send()));
  window.addEventListener("beforeunload", leave);
  model.on("change:shown", show);
  model.on("msg:custom", saved);
  show();
  recover();
  model.send({});
  return () => {
    window.removeEventListener("beforeunload", leave);
    send();
  };
}

export default { render };
