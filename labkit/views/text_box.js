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

// Whether the server has stored an edit. Only the course's own server can: see labkit/cli/draft_handler.py.
async function post(edit) {
  try {
    const { baseUrl, token } = JSON.parse(document.getElementById("jupyter-config-data").textContent);
    const xsrf = document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? "";
    const headers = { "X-XSRFToken": xsrf, ...(token && { Authorization: `token ${token}` }) };
    const body = new Blob([JSON.stringify(edit)]);
    const keepalive = body.size < 60_000; // it then outlives the page; browsers refuse that above 64 KiB
    return (await fetch(`${baseUrl}api/labkit/draft`, { method: "POST", headers, body, keepalive })).status === 204;
  } catch {
    return false;
  }
}

function render({ model, el }) {
  const { box, words, aids, rows, direction } = model.get("setup");
  const key = `labkit ${box.home} ${box.name}\n`;
  const field = rows > 1 ? element("textarea", { rows }) : element("input", { type: "text" });
  Object.assign(field, { placeholder: words.placeholder, ariaLabel: words.placeholder });
  const ticks = Object.keys(aids).map((value) => element("input", { type: "checkbox", value }));
  const status = element("span", { role: "status" });
  const versions = element("div");
  const others = element("details", {}, element("summary", {}, words.others), versions);
  const labels = ticks.map((tick) => element("label", {}, tick, aids[tick.value]));
  el.classList.add("labkit-box");
  el.append(field, element("div", {}, ...labels, status), others);

  // `newest` is the last edit until the kernel has it too, and `noted` whether the browser has kept it.
  let details, base, sitting, edit, newest, noted, unsent, impatient;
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
      base = box.template === null ? null : draft.text;
    }
    details = draft.details;
    field.dir = directionOf(field.value);
    for (const tick of ticks) tick.checked = draft.aids.includes(tick.value);
  }

  function show() {
    const draft = model.get("shown");
    if (!draft.turn) return;
    list(draft.others);
    if (newest && alike(details, draft.details)) return; // what is in the box is newer
    send();
    clearTimeout(impatient);
    newest = null;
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
    newest = { text: field.value, aids: ticked(), details, base, sitting, edit: ++edit, at: Date.now() };
    noted = withStorage((storage) => storage.setItem(key + sitting, JSON.stringify(newest)));
    wait();
    clearTimeout(unsent);
    unsent = setTimeout(send, QUIET);
  }

  function send() {
    clearTimeout(unsent);
    if (newest) deliver(newest);
  }

  function deliver(note) {
    post({ ...box, ...note }).then((done) => done && stored(note));
    model.send(note);
  }

  // An edit is in the progress file. Returns whether it is the newest one.
  function stored({ sitting, edit }) {
    withStorage((storage) => {
      if (JSON.parse(storage.getItem(key + sitting))?.edit <= edit) storage.removeItem(key + sitting);
    });
    if (newest?.sitting !== sitting || newest.edit !== edit) return false;
    clearTimeout(impatient);
    say("saved");
    return true;
  }

  function heard(reply) {
    if (!stored(reply)) return;
    newest = null;
    list(reply.others);
  }

  // Send what a closed tab or a stopped server left behind, and show it without waiting for the kernel.
  function recover() {
    const notes = [];
    withStorage((storage) => {
      for (const name of Object.keys(storage)) if (name.startsWith(key)) notes.push(JSON.parse(storage[name]));
    });
    for (const note of notes.sort((a, b) => a.at - b.at)) {
      deliver(note);
      if (!alike(note.details, details)) continue;
      fill(note);
      [newest, noted] = [note, true];
      wait();
    }
  }

  const look = () => (newest ? send() : model.send({}));

  function leave(event) {
    send();
    if (["noted", "unkept"].includes(status.className)) event.preventDefault();
  }

  field.addEventListener("input", change);
  field.addEventListener("blur", send); // before the click on a button that reads the text
  field.addEventListener("focus", look);
  for (const tick of ticks) tick.addEventListener("change", () => (change(), send()));
  window.addEventListener("beforeunload", leave);
  model.on("change:shown", show);
  model.on("msg:custom", heard);
  show();
  recover();
  model.send({});
  return () => {
    window.removeEventListener("beforeunload", leave);
    send();
  };
}

export default { render };
