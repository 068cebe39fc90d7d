
// Shows the merged logs. It calls pick with the row that the reader chooses, or that a
// filter leaves in its place, and emptied if there is none. Only the rows in sight exist
// in the document.
function makeLogs(run, pick, emptied) {
  const rowHeight = 20, script = "(script)";
  const list = $("logs");
  const levels = { warn: ["warn", "error", "fatal", "step", "event"], error: ["error", "fatal", "step", "event"] };
  const shortNames = new Map(run.hosts.map((h) => [h.name, h.short]));
  const inSight = () => Math.floor(list.clientHeight / rowHeight);
  let shown = run.rows, chosen = -1; // an index of shown
  let asked = -1; // an index of the run's rows
  let drawn = new Map(); // rows stay while they are in sight, and with them any selected text

  function rowElement(r, i) {
    const row = element("div", "row level-" + r.l,
      element("span", "at", seconds(r.t)), element("span", "who", shortNames.get(r.h) ?? r.h ?? ""), element("span", "level", r.l === "plain" ? "" : r.l),
      element("span", "text", r.m.slice(0, 400), " ", element("span", "meta", r.f?.slice(0, 400).replaceAll("\n", " ") ?? "")));
    row.id = "row" + i;
    row.role = "option";
    row.style.top = i * rowHeight + "px";
    row.onclick = () => select(i);
    return row;
  }

  function draw() {
    const first = Math.floor(list.scrollTop / rowHeight), last = Math.min(shown.length, first + inSight() + 2);
    for (const [i, row] of drawn) {
      if (i >= first && i < last) continue;
      drawn.delete(i);
      row.remove();
    }
    for (let i = last - 1; i >= first; i--) {
      if (!drawn.has(i)) drawn.set(i, $("rows").insertBefore(rowElement(shown[i], i), drawn.get(i + 1) ?? null));
      drawn.get(i).ariaSelected = i === chosen;
      drawn.get(i).classList.toggle("later", i > chosen);
    }
    list.setAttribute("aria-activedescendant", "row" + chosen);
  }

  function select(index) {
    if (shown.length) pick(shown[clamp(index, 0, shown.length - 1)]);
  }

  // Highlights the row with that index in the run, or the last before it that the filters show.
  function show(index) {
    asked = index;
    chosen = lastBy(shown, index, (r) => r.index);
    const r = shown[chosen], top = chosen * rowHeight, text = r ? [r.m, r.f ?? ""].join("  ") : "";
    if ($("detail").textContent !== text) {
      $("detail").textContent = text;
      $("detail").scrollTop = 0;
    }
    const nearest = clamp(list.scrollTop, top + rowHeight - list.clientHeight, top);
    list.scrollTop = Math.abs(nearest - list.scrollTop) > list.clientHeight ? top - list.clientHeight / 2 : nearest;
    draw();
  }

  function filter() {
    const hidden = new Set(unticked($("hosts"))), wanted = levels[$("level").value];
    const text = $("find").value.toLowerCase();
    shown = run.rows.filter((r) => !hidden.has(r.h ?? script) && (!wanted || wanted.includes(r.l)) &&
      (!text || (r.lower ??= [r.h, r.l === "plain" ? "" : r.l, r.m, r.f].join(" ").toLowerCase()).includes(text)));
    $("count").textContent = shown.length.toLocaleString("en") + " of " + run.rows.length.toLocaleString("en");
    $("no-rows").hidden = shown.length > 0 || !run.rows.length;
    $("rows").replaceChildren();
    $("rows").style.height = shown.length * rowHeight + "px";
    drawn = new Map();
  }

  for (const [name, label] of [[script, "script"], ...shortNames]) {
    const box = Object.assign(element("input", ""), { type: "checkbox", value: name, autocomplete: "off" });
    $("hosts").append(element("label", "chip", box, " " + label));
  }
  list.style.setProperty("--who", Math.max(2, ...run.hosts.map((h) => h.short.length)) + "ch");
  $("log-pane").oninput = () => {
    const anchor = shown[chosen]?.index ?? asked;
    filter();
    if (shown.length) return select(lastBy(shown, anchor, (r) => r.index));
    show(anchor);
    emptied();
  };
  list.onscroll = draw;
  new ResizeObserver(draw).observe(list);
  onKeys(list, {
    ArrowUp: () => select(chosen - 1), ArrowDown: () => select(chosen + 1),
    PageUp: () => select(chosen - inSight()), PageDown: () => select(chosen + inSight()),
    Home: () => select(0), End: () => select(Infinity),
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === $("find")) return;
    event.preventDefault();
    $("find").focus();
  });

  return {
    show,
    filters: () => ({ find: $("find").value, level: $("level").value === "all" ? "" : $("level").value, hide: unticked($("hosts")).join() }),
    setFilters(saved) {
      $("find").value = saved.get("find") ?? "";
      $("level").value = Object.hasOwn(levels, saved.get("level")) ? saved.get("level") : "all";
      untick($("hosts"), saved.get("hide"));
      filter();
    },
  };
}
