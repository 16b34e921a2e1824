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
      if (line.textContent !== state.progress) line.textContent = state.progress;
    } catch { /* The server is restarting, or busy. */ }
    setTimeout(poll, wait, Math.min(wait * 1.25, 4000));
  };
  poll(200);
}
