/* A student's work on the desk. It hears `show-place` and `comments`, and sends `comment-at`. */
function showWork(signal) {
  const work = document.getElementById("work");
  const all = (selector, root = work) => [...root.querySelectorAll(selector)];
  const byId = (id) => document.getElementById(id);
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const files = all(".work-file");
  const tabs = all("[role=tab]");
  const current = () => files.find((file) => !file.hidden);
  const BLOCKS = "p, h2, h3, h4, h5, h6, li, tr, pre, img, figcaption, math[display=block]";
  const LONGEST_EXCERPT = 300;
  const POLL_MS = 700;
  const LINES_AFTER_MS = 500;

  /* Files */

  function open(file) {
    files.forEach((other, at) => {
      other.hidden = other !== file;
      tabs[at].ariaSelected = other === file;
      tabs[at].tabIndex = other === file ? 0 : -1;
    });
    tabs[files.indexOf(file)].scrollIntoView({ block: "nearest", inline: "nearest" });
    byId("work-run").hidden = !file.dataset.run;
    arrange();
  }
  const turn = (by) => open(files.at((files.indexOf(current()) + by) % files.length));

  /* Gives the margin's room to the work, and keeps the same part of it in view. */
  function zoom() {
    const share = current().scrollTop / current().scrollHeight;
    work.classList.toggle("zoomed");
    current().scrollTop = share * current().scrollHeight;
  }

  /* Places: what a comment can hang on, and the way from one to its Place and back */

  const isLine = (element) => element.matches(".numbered > li");
  const letters = (text) => text.toLowerCase().normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "");
  const wordsOf = (element) => (element.alt ?? element.textContent).trim().replace(/\s+/g, " ");

  /* A PDF's invisible lines are laid out only once its pages are on the screen, or when needed. */
  const layOutLines = () => work.classList.add("with-lines");
  setTimeout(layOutLines, LINES_AFTER_MS);

  function spotsIn(file) {
    layOutLines();
    const selector = file.dataset.kind === "pages" ? ".pdf-page > span, .pdf-page > img:not(:has(~ span))" : `.work-content :is(${BLOCKS})`;
    return all(selector, file).filter((spot) => !spot.closest(".margin-note") && (file.dataset.kind !== "gallery" || spot.dataset.file));
  }

  function placeOf(spot, point) {
    const file = spot.closest(".work-file");
    const place = { file: spot.dataset.file ?? file.dataset.file, cell: Number(spot.closest("[data-cell]")?.dataset.cell ?? 0) };
    const page = spot.closest(".pdf-page");
    if (page) {
      const [sheet, box] = [page.getBoundingClientRect(), spot.getBoundingClientRect()];
      const [x, y] = point ?? [box.left + (spot.alt ? box.width / 2 : 0), box.top + box.height / 2];
      const share = (part, whole) => Math.round(1e4 * Math.min(1, Math.max(0, part / whole))) / 1e4;
      const excerpt = spot.matches("span") ? wordsOf(spot).slice(0, LONGEST_EXCERPT) : "";
      return { ...place, page: Number(page.dataset.page), x: share(x - sheet.left, sheet.width), y: share(y - sheet.top, sheet.height), excerpt };
    }
    if (isLine(spot)) {
      return { ...place, line: all(":scope > li", spot.parentNode).indexOf(spot) + 1, excerpt: ownText(spot).slice(0, LONGEST_EXCERPT) };
    }
    return spot.dataset.file ? place : { ...place, paragraph: spotsIn(file).indexOf(spot) + 1, excerpt: wordsOf(spot).slice(0, LONGEST_EXCERPT) };
  }
  const ownText = (line) => [...line.childNodes].filter((node) => !node.matches?.(".margin-note")).map((node) => node.textContent).join("");

  function pinOn(page, place) {
    const pin = page.appendChild(make("i", { className: "pin" }));
    Object.assign(pin.style, { left: `${100 * place.x}%`, top: `${100 * place.y}%` });
    return pin;
  }

  /* The words count before the number, since the judge numbers paragraphs in its own way. */
  function spotAt(place) {
    const picture = all("img[data-file]").find((img) => img.dataset.file === place.file);
    const file = files.find((each) => each.dataset.file === place.file);
    if (picture || !file) return picture;
    const part = file.querySelector(`.pdf-page[data-page="${Number(place.page)}"], .cell[data-cell="${Number(place.cell)}"]`);
    if (place.line) return all(".numbered > li", part ?? file)[place.line - 1] ?? part ?? file;
    if (part && place.page && typeof place.y === "number") return part;
    const [spots, start] = [spotsIn(file), letters(place.excerpt ?? "").slice(0, 24)];
    const holds = (spot) => spot && (!part || part.contains(spot)) && letters(wordsOf(spot)).includes(start);
    const numbered = place.page ? undefined : spots[place.paragraph - 1];
    const quoted = start && all("[data-quote]", file).find((note) => letters(note.dataset.quote).startsWith(start));
    return (holds(numbered) && numbered) || (quoted && anchorsOf(quoted)[0]) || (start && spots.find(holds)) || part || file;
  }

  /* Notes in the margin, or under their line of code */

  const commented = new WeakMap();
  const anchorsOf = (note) => (commented.has(note) ? [commented.get(note)] : all(`[data-highlights~="${note.dataset.number}"]`, note.closest(".work-file")));
  function anchorOf(note) {
    const { page, cell } = note.dataset;
    const file = note.closest(".work-file");
    return anchorsOf(note)[0] ?? file.querySelector(`.pdf-page[data-page="${page}"], .cell[data-cell="${cell}"]`) ?? file;
  }

  function arrange() {
    const margin = current().querySelector(".work-margin");
    if (!margin) return;
    for (const note of [...margin.children]) anchorOf(note).closest(".numbered > li")?.append(note);
    const origin = margin.getBoundingClientRect().top;
    const wanted = (note) => (anchorOf(note) === current() ? 0 : anchorOf(note).getBoundingClientRect().top - origin);
    const notes = [...margin.children].map((note) => [wanted(note), note.offsetHeight, note]);
    let free = 0;
    for (const [top, height, note] of notes.sort((a, b) => a[0] - b[0])) {
      note.style.top = `${Math.max(top, free)}px`;
      free = Math.max(top, free) + height + 4;
    }
    margin.style.minHeight = `${free}px`;
  }

  function drawComments(comments) {
    unpick();
    all(".comment-note, .pin").forEach((old) => old.remove());
    all(".commented").forEach((old) => old.classList.remove("commented"));
    for (const { text, place } of comments) {
      let spot = spotAt(place);
      if (!spot) continue;
      if (spot.matches(".pdf-page") && typeof place.y === "number") spot = pinOn(spot, place);
      else if (!spot.matches(".work-file, .pdf-page")) spot.classList.add("commented");
      const note = make("div", { className: "margin-note comment-note" });
      note.append(make("p", { className: "sr", textContent: byId("work-keys").dataset.comment }), make("p", { textContent: text, dir: "auto" }));
      commented.set(note, spot);
      spot.closest(".work-file").querySelector(".work-margin").append(note);
    }
    arrange();
  }

  function reveal(spot, lit, share = 0) {
    const file = spot.closest(".work-file");
    all(".lit").forEach((old) => old.classList.remove("lit"));
    lit.forEach((each) => each.classList.add("lit"));
    open(file);
    const box = spot.getBoundingClientRect();
    if (spot === file) file.scrollTop = 0;
    else file.scrollTop += box.top + share * box.height - file.getBoundingClientRect().top - file.clientHeight / (spot.matches("img") ? 12 : 5);
  }

  /* The notes of the chosen check, of which `W` shows one after another. */
  let trail = [];
  function follow(notes) {
    trail = notes;
    reveal(anchorOf(notes[0]), [notes[0], ...anchorsOf(notes[0])]);
  }

  document.addEventListener("show-place", ({ detail: place }) => {
    const notes = all("[data-checks]").filter((note) => note.dataset.checks.split(" ").includes(place.check));
    const isAsked = (note) => (place.excerpt ? note.dataset.quote && place.excerpt.startsWith(note.dataset.quote) : note.matches(".proposal-note:not([data-quote])"));
    const first = notes.find(isAsked) ?? notes.find((note) => !note.matches(".slip-note")) ?? notes[0];
    if (first) return follow([first, ...notes.filter((note) => note !== first)]);
    const spot = spotAt(place);
    trail = [];
    if (spot) reveal(spot, spot.matches(".work-file, .pdf-page") ? [] : [spot], spot.matches(".pdf-page") ? place.y ?? 0 : 0);
  }, { signal });
  document.addEventListener("comments", ({ detail }) => drawComments(detail), { signal });

  /* Picking a place, by mouse or keyboard */

  let cursor;
  function moveCursor(spot) {
    const [usual, picking] = byId("work-keys").children;
    cursor?.classList.remove("cursor");
    cursor = spot;
    [usual.hidden, picking.hidden] = [Boolean(spot), !spot];
    if (!spot) return;
    spot.classList.add("cursor");
    spot.scrollIntoView({ block: "nearest" });
    picking.replaceChildren(byId("work-keys").dataset.picking, make("span", { className: "sr", textContent: wordsOf(spot).slice(0, 120) }));
  }

  function startPicking() {
    const file = current();
    const { top, bottom } = file.getBoundingClientRect();
    const spots = spotsIn(file);
    const lit = all(".lit:not(.margin-note)", file).map((each) => each.getBoundingClientRect()).find((box) => box.top > top && box.top < bottom);
    const from = lit ? lit.top + Math.min(lit.height / 2, 6) : top + 12;
    file.focus({ preventScroll: true });
    moveCursor(spots.find((spot) => spot.getBoundingClientRect().bottom > from) ?? spots.at(-1));
  }

  function unpick() {
    all(".pin.picked").forEach((old) => old.remove());
    all(".picked").forEach((old) => old.classList.remove("picked"));
  }

  function pick(spot, point) {
    unpick();
    const place = placeOf(spot, point);
    (place.page ? pinOn(spot.closest(".pdf-page"), place) : spot).classList.add("picked");
    moveCursor();
    document.dispatchEvent(new CustomEvent("comment-at", { detail: place }));
  }

  /* The desk's keys stop while the focus is in the work, so a click leaves the focus alone. */
  work.addEventListener("mousedown", (event) => event.target.closest("button, .margin-note") && event.preventDefault());
  work.addEventListener("click", (event) => {
    const { target } = event;
    const note = target.closest(".margin-note");
    if (target.closest("[role=tab]")) return open(files[tabs.indexOf(target.closest("[role=tab]"))]);
    if (target.closest("#work-run")) return run();
    if (target.closest("#work-ran-close")) return void (byId("work-ran").hidden = true);
    if (note) return reveal(anchorOf(note), [note, ...anchorsOf(note)]);
    if (!target.closest(".work-content") || !getSelection().isCollapsed) return;
    const spot = target.closest(".pdf-page") ? target : spotsIn(current()).findLast((each) => each.contains(target));
    if (spot) pick(spot, [event.clientX, event.clientY]);
  });
  work.addEventListener("focusout", () => moveCursor());
  document.addEventListener("focusout", ({ target }) => target.name === "place-text" && !target.value && unpick(), { signal });

  /* Run it */

  let running = 0;
  async function run() {
    const [{ run: address, file }, drawer, mine] = [current().dataset, byId("work-ran"), ++running];
    if (!address) return;
    const [outputs, state] = [drawer.querySelector(".run-outputs"), drawer.querySelector(".run-state")];
    drawer.querySelector("h2 bdi").textContent = file;
    drawer.hidden = false;
    outputs.replaceChildren();
    state.replaceChildren();
    try {
      let answer = await fetch(address, { method: "POST", body: new URLSearchParams({ csrf: byId("work-run").dataset.csrf }) });
      for (;;) {
        const report = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("[data-seen]");
        if (mine !== running) return;
        outputs.append(...report.querySelector(".run-outputs").children);
        if (state.innerHTML !== report.lastElementChild.innerHTML) state.replaceChildren(...report.lastElementChild.childNodes);
        if ("ended" in report.dataset) return;
        await new Promise((wake) => setTimeout(wake, POLL_MS));
        answer = await fetch(`${address}&seen=${report.dataset.seen}`);
      }
    } catch {
      state.replaceChildren(make("p", { className: "banner bad", textContent: drawer.dataset.failed }));
    }
  }

  /* Gives what the key does, if it does anything. */
  function meaning({ key, target, shiftKey }) {
    const by = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -10, ArrowRight: 10, PageUp: -1, PageDown: 1 }[key];
    if (key.startsWith("Page")) {
      const scrolled = byId("work-ran").hidden ? current() : work.querySelector(".run-scroll");
      return () => {
        scrolled.scrollBy(0, by * scrolled.clientHeight * 0.85);
        if (cursor) startPicking();
      };
    }
    if (cursor && key === "Enter") return () => pick(cursor);
    if (cursor && by) {
      const spots = spotsIn(current());
      return () => moveCursor(spots[Math.max(0, Math.min(spots.length - 1, spots.indexOf(cursor) + by))]);
    }
    if (target.matches("[role=tab]") && Math.abs(by) === 10) {
      return () => {
        turn(Math.sign(by));
        tabs[files.indexOf(current())].focus();
      };
    }
    if (key === "Enter" && target.matches(".work-file")) return startPicking;
    return shiftKey && {
      F: () => turn(1),
      L: startPicking,
      R: () => (byId("work-ran").hidden ? run() : (byId("work-ran").hidden = true)),
      Z: zoom,
      W: () => trail.length && follow([...trail.slice(1), trail[0]]),
    }[key.toUpperCase()];
  }

  addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
    const act = !(isTyping || event.ctrlKey || event.metaKey || event.altKey) && meaning(event);
    if (!act) return;
    event.preventDefault();
    if (!(event.repeat && event.key.length === 1)) act();
  }, { signal });

  const resized = new ResizeObserver(() => requestAnimationFrame(() => signal.aborted || arrange()));
  all(".work-content").forEach((content) => resized.observe(content));
  signal.onabort = () => {
    resized.disconnect();
    running += 1;
  };
  open(files[0]);
  drawComments(JSON.parse(byId("panel")?.dataset.comments ?? "[]"));
}

/* The desk puts the next student in place of this one without loading a page. */
let shownWork = new AbortController();
showWork(shownWork.signal);
document.addEventListener("page-turned", () => {
  shownWork.abort();
  shownWork = new AbortController();
  showWork(shownWork.signal);
});
