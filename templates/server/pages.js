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

for (const box of all("[data-all]")) {
  const boxes = all("[name=student]", box.form);
  box.checked = boxes.every((other) => other.checked);
  box.onchange = () => boxes.forEach((other) => { other.checked = box.checked; });
}

for (const button of all("[data-enlarge]")) {
  button.onclick = () => {
    const pane = button.closest(".pane");
    all(".pane").forEach((other) => other.classList.toggle("large", other === pane && !pane.matches(".large")));
    pane.querySelector(".inside").focus();
  };
}

/* The evidence follows the part that is being marked. */
for (const label of all(".rubric label:has(a)")) {
  label.querySelector(".entry").onfocus = () => {
    const part = document.getElementById(decodeURIComponent(label.querySelector("a").hash.slice(1)));
    part?.parentNode.scrollTo(0, part.offsetTop);
  };
}

/* A quotation leads to its paragraph in the report, if the desk shows that. */
const paragraphs = new Map(all("[data-paragraph]").map((found) => [found.dataset.paragraph, found]));
for (const quote of all("[data-quotes]")) {
  const paragraph = paragraphs.get(quote.dataset.quotes);
  if (!paragraph?.textContent.includes(quote.querySelector("blockquote").textContent.slice(0, 12))) continue;
  const caption = quote.querySelector("figcaption");
  const link = Object.assign(document.createElement("button"), { type: "button", className: "link" });
  link.append(...caption.childNodes);
  caption.append(link);
  link.onclick = () => {
    paragraphs.forEach((other) => other.classList.toggle("quoted", other === paragraph));
    paragraph.closest("details").open = true;
    paragraph.scrollIntoView({ block: "center" });
  };
}

/* A slip of the finger on `j` must not cost what was typed. */
let unsaved = false;
for (const form of all("#decision")) form.oninput = () => { unsaved = true; };
addEventListener("submit", (event) => { unsaved &&= event.target.id !== "decision"; });
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

addEventListener("keydown", (event) => {
  const { target, key } = event;
  const command = event.ctrlKey || event.metaKey;
  if (key === "Enter" && command && !target.matches("a")) {
    event.preventDefault();
    return (target.form ?? document).querySelector("[data-main]")?.click();
  }
  if (key === "Escape") return target.blur();
  if (command || event.altKey || target.matches("textarea, select, input:not([type=checkbox])")) return;
  const bound = all("[data-key]").find((element) => element.dataset.key === key);
  const rows = all("[data-row]");
  if (bound) {
    event.preventDefault();
    if (event.repeat) return;
    bound.focus();
    if (bound.matches("input")) bound.select();
    else if (!bound.matches("textarea")) bound.click();
  } else if (key === "j" || key === "k") {
    rows[rows.indexOf(target) + (key === "j" ? 1 : -1)]?.focus();
  }
});
