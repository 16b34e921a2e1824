/* Marking from the keyboard. Each key presses a button of the form, which also works without it. */
{
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const byId = (id) => document.getElementById(id);
  const chosen = () => document.querySelector(".item.chosen");
  const field = (name) => byId("decision").elements[name];
  const tell = (name, detail) => document.dispatchEvent(new CustomEvent(name, { detail }));
  const VERDICTS = { ArrowLeft: "none", " ": "half", ArrowRight: "full", Backspace: "clear" };
  const BOXES = "textarea, select, input:not([type=hidden])";
  /* Boxes for sentences. Enter never leaves one, or the rest of the text would act as marking keys. */
  const PROSE = "textarea, [data-prose]";
  const STAYS_FOCUSED = "[name=comment], [data-prose]";
  const POLL_MS = 2000;
  const AHEAD_AFTER_MS = 150;
  const PICTURES_AHEAD = 3;
  let leaving = false;
  let seenAll = false;
  let redrawing = false;

  const placeOf = (item) => item?.dataset.place && JSON.parse(item.dataset.place);

  function choose(item, focus = true) {
    if (!item) return;
    const isNew = item !== chosen();
    chosen()?.classList.remove("chosen");
    item.classList.add("chosen");
    item.closest("details")?.setAttribute("open", "");
    if (focus) item.focus({ preventScroll: true });
    item.scrollIntoView({ block: "nearest" });
    if (isNew && placeOf(item)) tell("show-place", { check: item.dataset.check, ...placeOf(item) });
  }

  function step(by) {
    const items = all(".item").filter((item) => !item.closest("details:not([open])"));
    choose(items[items.indexOf(chosen()) + by]);
  }

  function reach(element) {
    element?.closest("details")?.setAttribute("open", "");
    const box = element?.matches(BOXES) ? element : element?.querySelector(BOXES);
    box?.focus();
    if (box?.matches("input")) box.select();
  }

  /* What was typed and not sent. A box that the server sent back with a refusal counts too. */
  const isTyped = (box) => {
    if (box.type === "checkbox") return box.checked !== box.defaultChecked;
    const was = box.form.elements[`was:${box.name}`];
    return box.value.trim() !== (was?.value ?? box.defaultValue ?? box.value).trim();
  };
  const typedBoxes = () => all(`#decision :is(${BOXES})`).filter(isTyped);
  const hasUnsaved = () => typedBoxes().some((box) => !("stays" in box.dataset));
  const showUnsaved = () => byId("unsaved")?.toggleAttribute("hidden", !hasUnsaved());
  const hasNewComment = () => byId("keep-comment") && isTyped(field("comment"));
  const twin = (box, panel) => all(BOXES, panel).find((other) => other.name === box.name && (box.type !== "checkbox" || other.value === box.value));

  /* Puts a new panel in place of the old, as the marker had left it. `sent` is what the server took. */
  function redraw(html, sent = () => false) {
    const page = new DOMParser().parseFromString(html, "text/html");
    const [old, panel] = [byId("panel"), page.getElementById("panel")];
    if (!panel || panel.dataset.attempt !== old.dataset.attempt || ("waiting" in old.dataset && !("waiting" in panel.dataset))) {
      leaving = !typedBoxes().length;
      return location.assign(old.querySelector("form").action);
    }
    const { activeElement: active } = document;
    const [before, top, form] = [chosen()?.id, byId("rows").scrollTop, panel.querySelector("form")];
    panel.dataset.version = form.elements.version.value;
    for (const box of all(BOXES, old).filter((box) => "stays" in box.dataset || ((isTyped(box) || (box === active && box.name === "comment" && box.value !== box.value.trim())) && !sent(box)))) {
      Object.assign(twin(box, panel) ?? {}, { value: box.value, checked: box.checked });
      /* A colleague has changed this very box: the old version has the server say so. */
      const was = `was:${box.name}`;
      if (!panel.querySelector("[role=alert]") && form.elements[was]?.value !== field(was)?.value) {
        form.elements.version.value = field("version").value;
        form.elements[was].value = field(was).value;
      }
    }
    if (byId("placing") && !byId("placing").hidden && !sent(field("place-text"))) {
      panel.querySelector("#placing").hidden = false;
      form.elements.place.value = field("place").value;
    }
    const opened = all("details[open][id]", old).map((details) => details.id);
    const caret = [active.selectionStart, active.selectionEnd];
    const focused = old.contains(active);
    const box = focused && active.matches(BOXES) && (!sent(active) || active.matches(STAYS_FOCUSED)) && twin(active, panel);
    redrawing = true;
    old.replaceWith(panel);
    redrawing = false;
    byId("undo-step").replaceWith(page.getElementById("undo-step") ?? byId("undo-step"));
    showUnsaved();
    opened.forEach((id) => byId(id)?.setAttribute("open", ""));
    byId(before)?.classList.add("chosen");
    byId("rows").scrollTop = top;
    if (box) {
      box.focus({ preventScroll: true });
      if (typeof caret[0] === "number") box.setSelectionRange(...caret);
    } else if (focused) {
      (chosen() ?? byId("accept")).focus({ preventScroll: true });
    }
    if (before && !chosen()) choose(document.querySelector(".item"), focused && !box);
    reach(panel.querySelector("[data-wanted]"));
    if (panel.dataset.comments) tell("comments", JSON.parse(panel.dataset.comments));
  }

  /* Requests take turns, so keys pressed faster than the server answers are all kept, in order. */
  let turns = Promise.resolve();
  let round = 0;
  let pending = 0;
  function inTurn(task) {
    const asked = round;
    pending += 1;
    turns = turns.then(() => asked === round && !leaving && task()).catch(warnUnsent).finally(() => {
      pending -= 1;
      document.body.toggleAttribute("data-busy", pending > 0);
    });
    document.body.toggleAttribute("data-busy", true);
    return turns;
  }

  function warnUnsent() {
    round += 1;
    const warning = Object.assign(document.createElement("p"), { className: "banner bad", role: "alert", textContent: byId("panel").dataset.unsent });
    all("#panel [role=alert]").forEach((other) => other.remove());
    byId("rows").before(warning);
  }

  async function send(id) {
    const button = byId(id);
    if (!button) return;
    const body = new URLSearchParams(new FormData(button.form, button));
    const answer = await fetch(button.form.action, { method: "POST", body, headers: { "x-panel-only": "1" } });
    const html = await answer.text();
    if (!answer.ok) round += 1;
    if (!answer.ok && !html.includes('id="panel"')) return warnUnsent();
    if (answer.ok && id === "keep-comment") field("was:comment").value = body.get("comment").replaceAll("\r", "").trim();
    const taker = id.startsWith("save") ? undefined : id;
    const unchanged = (box) => box.type === "checkbox" || body.get(box.name)?.replaceAll("\r", "") === box.value;
    redraw(html, (box) => answer.ok && box.dataset.sends === taker && unchanged(box));
  }

  /* The comment is saved when its box is left. Not in the middle of a click, whose button would go. */
  const keepComment = () => hasNewComment() && inTurn(() => hasNewComment() && send("keep-comment"));
  let pressing = false;
  addEventListener("pointerdown", () => { pressing = true; }, true);
  for (const name of ["pointerup", "pointercancel", "keydown"]) addEventListener(name, () => { pressing = false; }, true);
  addEventListener("focusout", ({ target }) => {
    if (target.name !== "comment" || redrawing || target === document.activeElement) return;
    if (pressing) addEventListener("click", () => setTimeout(keepComment), { once: true, capture: true });
    else keepComment();
  });
  addEventListener("input", showUnsaved);

  function leaveBy(button) {
    leaving = true;
    if (button.form) button.form.requestSubmit(button);
    else button.click();
  }

  /* The next student's work, fetched while the marker reads. Marks are never fetched ahead, and the
     server says whether the work is still the same, so nothing stale is shown. */
  let workAhead;
  let aheadTimer;
  const addressAhead = () => document.querySelector("[data-ahead]")?.dataset.ahead;
  async function fetchAhead() {
    const address = addressAhead();
    const answer = address && (await fetch(address).catch(() => {}));
    const html = answer?.ok && (await answer.text());
    if (!html || address !== addressAhead()) return;
    workAhead = document.adoptNode(new DOMParser().parseFromString(html, "text/html").getElementById("work"));
    for (const picture of all(".work-file:not([hidden]) img", workAhead).slice(0, PICTURES_AHEAD)) picture.loading = "eager";
  }

  /* Shows the next student, or page of answers, in place: a browser loads a page far more slowly. */
  async function turnPage(address, options) {
    leaving = true;
    const held = workAhead;
    let answer, html;
    try {
      answer = await fetch(address, { ...options, headers: { "x-work-held": held?.dataset.stamp ?? "" } });
      html = await answer.text();
    } finally {
      leaving = false;
      round += 1;
    }
    const next = new DOMParser().parseFromString(html, "text/html");
    if (!answer.ok) return next.getElementById("panel") ? redraw(html) : warnUnsent();
    if (next.getElementById("panel")?.className !== byId("panel").className) {
      leaving = true;
      return location.assign(answer.url);
    }
    for (const part of ["body > header", "body > main"]) document.querySelector(part).replaceWith(next.querySelector(part));
    document.querySelector("#work[data-held]")?.replaceWith(held);
    document.title = next.title;
    tell("page-turned");
    Object.assign(document.querySelector("h1"), { tabIndex: -1 }).focus({ preventScroll: true });
    begin();
    history.pushState(null, "", answer.url);
  }

  /* A comment that is begun before the next student has come is kept, and put in their box. */
  let turning = 0;
  let typedAhead;
  function typeAhead(event) {
    const { key } = event;
    if (event.ctrlKey !== event.altKey || event.metaKey) return false;
    if (!typedAhead && event.shiftKey && /^[CIM]$/i.test(key)) typedAhead = { key: key.toUpperCase(), text: "" };
    else if (!typedAhead) return false;
    else if (key === "Backspace") typedAhead.text = typedAhead.text.slice(0, -1);
    else if (key === "Enter" || key.length === 1) typedAhead.text += key === "Enter" ? "\n" : key;
    event.preventDefault();
    return true;
  }

  function turnWith(task) {
    turning += 1;
    inTurn(task).then(() => {
      turning -= 1;
      if (turning || !typedAhead) return;
      const box = (typedAhead.key === "I" && field("item-text")) || field("comment");
      if (box) box.value += (box.value && typedAhead.text && "\n") + typedAhead.text;
      typedAhead = undefined;
      box?.focus();
      showUnsaved();
    });
  }
  addEventListener("popstate", () => location.reload());

  function begin() {
    seenAll = false;
    workAhead = undefined;
    clearTimeout(aheadTimer);
    aheadTimer = setTimeout(fetchAhead, AHEAD_AFTER_MS);
    showUnsaved();
    choose(byId(byId("panel").dataset.chosen) ?? document.querySelector(".doubt"));
    reach(document.querySelector("[data-wanted]"));
  }

  /* Accepting a page of answers first shows those that were out of sight. */
  function accept() {
    const rows = byId("rows");
    const unseen = "readAll" in rows.dataset && !seenAll && rows.scrollHeight - rows.scrollTop - rows.clientHeight > 24;
    if (unseen) return rows.scrollBy(0, rows.clientHeight * 0.9);
    const form = byId("decision");
    return turnPage(form.action, { method: "POST", body: new URLSearchParams(new FormData(form, byId("accept"))) });
  }

  addEventListener("submit", (event) => {
    const { submitter: button } = event;
    if (!["decision", "undo"].includes(event.target.id) || (leaving && event.target.id === "undo")) return;
    if (event.target.id === "undo" && hasUnsaved()) return;
    event.preventDefault();
    if (event.target.id === "undo") inTurn(() => leaveBy(byId("undo-step")));
    else if (button.id === "accept") turnWith(accept);
    else inTurn(() => send(button.id));
  });
  addEventListener("beforeunload", (event) => {
    if (!leaving && (pending || hasUnsaved())) event.preventDefault();
  });
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  addEventListener("scroll", ({ target }) => {
    seenAll ||= target.id === "rows" && target.scrollHeight - target.scrollTop - target.clientHeight <= 24;
  }, true);

  addEventListener("click", (event) => {
    const opener = event.target.closest("[data-opens]");
    const item = event.target.closest(".item");
    const link = event.target.closest("a[href]:not([target], [download], #work a)");
    if (link && !opener && !leaving && hasNewComment() && !(event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      keepComment();
      inTurn(() => {
        leaving = !hasUnsaved();
        location.assign(link.href);
      });
    } else if (opener) {
      event.preventDefault();
      reach(byId(opener.dataset.opens));
    } else if (item && event.isTrusted) {
      choose(item, !event.target.closest(`${BOXES}, a, label, summary`));
    }
  });
  addEventListener("focusin", ({ target }) => {
    if (target.matches(":focus-visible")) choose(target.closest(".item"), false);
  });

  function commentAt(place) {
    if (!place || !byId("placing")) return reach(field("comment"));
    field("place").value = JSON.stringify(place);
    byId("placing").hidden = false;
    field("place-text").focus();
  }
  document.addEventListener("comment-at", ({ detail }) => commentAt(detail));

  const leaveBox = (box) => (chosen() ? chosen().focus() : box.blur());

  function inBox(event) {
    const { target } = event;
    const command = event.ctrlKey || event.metaKey;
    if (event.key !== "Enter" || (target.matches("textarea") && !command) || target.form?.id !== "decision") return;
    event.preventDefault();
    if (target.matches(PROSE) && !command && !target.value.trim()) return;
    byId(target.dataset.sends ?? (command || !byId("save") ? "accept" : "save")).click();
  }

  /* Gives what the key does, if it does anything. */
  function meaning(event) {
    const { target, shiftKey } = event;
    const key = /^[a-z]$/i.test(event.key) ? event.key[shiftKey ? "toUpperCase" : "toLowerCase"]() : event.key;
    const item = chosen();
    const part = item?.closest("[data-part]")?.dataset.part;
    const pressable = target.matches("a, button, summary, input");
    const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code)?.[1];
    const find = (name, value, root = document) => all(`[data-${name}]`, root).find((each) => each.dataset[name] === value);
    if (key === "Enter") return !pressable && (() => byId("accept")?.click());
    if (key === "ArrowUp" || key === "ArrowDown") return () => step(key === "ArrowUp" ? -1 : 1);
    if (key in VERDICTS) {
      const button = !(pressable && key === " ") && item?.querySelector(`[data-verdict~=${VERDICTS[key]}]`);
      return button && (() => button.click());
    }
    const owner = document.querySelector(".decide") ?? item;
    if (digit) return owner && (() => find("digit", digit, owner)?.click());
    if (key === "P") return () => reach(byId(`points:${part ?? ""}`));
    if (key === "M") return () => commentAt(placeOf(item));
    if (find("label", key)) return () => choose(find("label", key));
    const bound = find("key", key) ?? (key === "I" ? find("key", "C") : undefined);
    if (bound?.matches(BOXES)) {
      return () => {
        if (bound.name === "item-text" && part) field("item-part").value = part;
        reach(bound);
      };
    }
    if (bound?.matches(".masthead a") && !hasUnsaved()) return () => turnWith(() => turnPage(bound.href));
    if (bound?.matches("a")) return () => (pending && !hasUnsaved() ? inTurn(() => leaveBy(bound)) : bound.click());
    return bound && (() => {
      bound.focus();
      bound.click();
      bound.closest("details")?.scrollIntoView({ block: "nearest" });
    });
  }

  addEventListener("keydown", (event) => {
    const { target } = event;
    if (event.defaultPrevented || event.isComposing || (turning && typeAhead(event)) || leaving) return;
    if (event.key === "Escape") {
      if (target.name === "place-text" && target.value.trim()) byId("comment-at").click();
      else if (target.name === "place-text") byId("placing").hidden = true;
      return leaveBox(target);
    }
    if (target.closest("#work, dialog")) return;
    if (target.matches(BOXES) && (target.type !== "checkbox" || event.key === "Enter")) return inBox(event);
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return byId("accept")?.click();
    const act = !(event.ctrlKey || event.metaKey || event.altKey) && meaning(event);
    if (!act) return;
    event.preventDefault();
    if (!event.repeat || event.key.match(/Up|Down/)) act();
  });

  /* A colleague's marks, and the end of a regrading, show by themselves. */
  async function poll() {
    try {
      const panel = byId("panel");
      const state = document.hidden || pending ? {} : await (await fetch(panel.dataset.state)).json();
      const changed = state.version !== (panel.dataset.version ?? field("version").value) || ("waiting" in panel.dataset && state.done);
      if (state.version !== undefined && changed && panel === byId("panel") && !pending) {
        inTurn(async () => redraw(await (await fetch(byId("decision").action, { headers: { "x-panel-only": "1" } })).text()));
      }
    } catch { /* The server is restarting, or busy. */ }
    setTimeout(poll, "waiting" in byId("panel").dataset ? POLL_MS / 4 : POLL_MS);
  }

  if (byId("panel")) {
    begin();
    setTimeout(poll, POLL_MS);
  }
}
