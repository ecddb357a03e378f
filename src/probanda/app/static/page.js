// The page works without this script, which keeps what is typed and saves some clicks.
"use strict";

const form = document.getElementById("draft");
let queue = Promise.resolve();
let timer;

const say = (text) => (document.getElementById("status").textContent = text);

// Requests go one at a time, so that a late one never undoes a newer one.
function inTurn(work) {
  clearTimeout(timer);
  queue = queue.then(work).catch(() => say("Probanda does not answer. Is it still running?"));
}

function entries(action, withFiles) {
  const data = new FormData(form);
  for (const input of form.querySelectorAll("[type=file]")) {
    if (!withFiles) data.delete(input.name);
  }
  data.set("action", action);
  return data;
}

const post = (body) => fetch(location.pathname, { method: "POST", body });
const keep = () => post(entries("keep", false));
const typed = () => form.querySelectorAll("input:not([type=file]), textarea, select");
const state = (field) => (field.type === "checkbox" ? field.checked : field.value);

async function refresh(action) {
  const data = entries(action, true);
  const size = [...data.values()].reduce((sum, each) => sum + (each.size ?? each.length), 0);
  if (size > form.dataset.limit * 0.999) {
    for (const input of form.querySelectorAll("[type=file]")) input.value = "";
    return say(`That is past the limit of ${form.dataset.limit / 1e6} MB at a time.`);
  }
  say("Reading…");
  const before = new Map([...typed()].map((field) => [field.id, state(field)]));
  const sent = new Map([...form.querySelectorAll("[type=file]")].map((e) => [e, e.files[0]]));
  const answer = await post(data);
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const fresh = page.getElementById("draft");
  if (!fresh) throw new Error(answer.statusText);

  // What was entered, opened or focused meanwhile stays so.
  const twin = (old) => page.getElementById(old.id);
  for (const field of typed()) {
    if (state(field) === before.get(field.id) || !twin(field)) continue;
    twin(field)[field.type === "checkbox" ? "checked" : "value"] = state(field);
  }
  for (const [input, file] of sent) if (input.files[0] !== file) twin(input)?.replaceWith(input);
  for (const fold of form.querySelectorAll("details[open]:not([id^=paste])")) {
    if (twin(fold)) twin(fold).open = true;
  }
  const active = document.activeElement;
  const focused = active.id || active.closest(".files")?.querySelector("[type=file]").id;
  form.replaceChildren(...fresh.childNodes);
  document.getElementById(focused)?.focus({ preventScroll: true });
  await keep();
}

if (form) {
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => inTurn(keep), 200);
  });
  form.addEventListener("change", ({ target }) => {
    inTurn("refresh" in target.dataset ? () => refresh("update") : keep);
  });
  form.addEventListener("submit", (event) => {
    const action = event.submitter.value;
    event.preventDefault();
    inTurn(async () => {
      if (action !== "run") return refresh(action);
      say("Starting…");
      location.assign((await post(entries("run", true))).url);
    });
  });
  addEventListener("pagehide", () => navigator.sendBeacon(location.pathname, entries("keep")));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    const input = event.target.closest(".field.files")?.querySelector("[type=file]");
    if (!input) return say("Drop the file on the box that it belongs to.");
    input.files = event.dataTransfer.files;
    inTurn(() => refresh("update"));
  });
  document.getElementById("error")?.scrollIntoView({ block: "center" });
  document.querySelector(".wrong")?.scrollIntoView({ block: "nearest", inline: "center" });
}

async function follow(bar) {
  for (;;) {
    const { working, progress } = await (await fetch(bar.dataset.source)).json();
    if (!working) return location.replace(location.pathname);
    const [stage, done, total] = progress;
    document.getElementById("stage").textContent = total ? `${stage}: ${done} of ${total}` : stage;
    if (done) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
  }
}

document.querySelectorAll("progress").forEach(follow);
for (const each of document.querySelectorAll("[data-confirm]")) {
  each.addEventListener("submit", (event) => confirm(each.dataset.confirm) || event.preventDefault());
}
