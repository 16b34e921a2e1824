/* Comforts only: every page works without this script. */
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

for (const input of all(".drop input")) {
  input.ondragenter = () => input.parentNode.classList.add("over");
  input.ondragleave = input.ondrop = () => input.parentNode.classList.remove("over");
  input.onchange = () => {
    const files = [...input.files];
    const size = files.reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(size > input.dataset.most ? input.dataset.tooLarge : "");
    input.reportValidity();
    document.getElementById("chosen").replaceChildren(...files.slice(0, 50).map((file) => {
      const item = document.createElement("li");
      item.appendChild(document.createElement("code")).textContent = file.name;
      return item;
    }));
  };
  input.form.onsubmit = () => { input.form.querySelector("button").textContent = input.form.dataset.sending; };
}

for (const line of all("[data-poll]")) {
  const poll = async (wait) => {
    try {
      const answer = await fetch(line.dataset.poll);
      if ([401, 403, 404].includes(answer.status)) return location.reload();
      const state = await answer.json();
      if (state.done) return location.reload();
      if (state.progress && line.textContent !== state.progress) line.textContent = state.progress;
    } catch { /* The server is restarting, or busy. */ }
    setTimeout(poll, wait, Math.min(wait * 1.25, 4000));
  };
  poll(200);
}

/* An upload does not say when its file was saved, which tells whether it can be out of date. */
for (const input of all("[data-dated]")) {
  input.onchange = () => { input.form.elements.saved.value = input.files[0]?.lastModified ?? ""; };
}

/* The browser asks before a page is left with text that was not sent, or that was refused. */
let sentForm;
addEventListener("submit", ({ target }) => { sentForm = target; });
addEventListener("beforeunload", (event) => {
  const isTyped = (box) => box.value !== box.defaultValue;
  const isUnsaved = (form) => "unsaved" in form.dataset || all("textarea, input:not([type=checkbox])", form).some(isTyped);
  if (all("form[data-warns]").some((form) => form !== sentForm && isUnsaved(form))) event.preventDefault();
  sentForm = undefined;
});

for (const box of all("[data-all]")) {
  const boxes = all("[name=student]", box.form);
  box.checked = boxes.every((other) => other.checked);
  box.onchange = () => boxes.forEach((other) => { other.checked = box.checked; });
}

addEventListener("keydown", (event) => {
  const { target, key } = event;
  const command = event.ctrlKey || event.metaKey;
  if (key === "Enter" && command && !target.matches("a")) {
    event.preventDefault();
    return (target.form ?? document).querySelector("[data-main]")?.click();
  }
  if (key === "Escape") return target.blur();
  if (command || event.altKey || target.matches("textarea, select, input:not([type=checkbox], [type=file])")) return;
  const bound = all("[data-key]").find((element) => element.dataset.key === key || event.code === `Digit${element.dataset.key}`);
  const rows = all("[data-row]");
  if (bound) {
    event.preventDefault();
    if (event.repeat) return;
    bound.focus();
    if (bound.matches("input:not([type=file])")) bound.select();
    else if (!bound.matches("textarea")) bound.click();
  } else if (key === "j" || key === "k") {
    rows[rows.indexOf(target) + (key === "j" ? 1 : -1)]?.focus();
  }
});
