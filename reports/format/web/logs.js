
// Shows the merged logs, and calls pick with the moment of a line that the user
// chooses. Only the rows in sight exist in the document.
function makeLogs(run, pick) {
  const rowHeight = 20;
  const list = $("logs");
  const levels = { warn: ["warn", "error", "fatal", "step", "event"], error: ["error", "fatal", "step", "event"] };
  let shown = run.rows, chosen = -1, moment = 0;
  const inSight = () => Math.floor(list.clientHeight / rowHeight);

  function draw() {
    $("rows").style.height = shown.length * rowHeight + "px";
    const first = Math.floor(list.scrollTop / rowHeight);
    $("rows").replaceChildren(...shown.slice(first, first + inSight() + 2).map((r, n) => {
      const i = first + n;
      const row = element("div", "row level-" + r.l + (i > chosen ? " later" : ""),
        element("span", "at", seconds(r.t)), element("span", "who", r.h ?? ""), element("span", "level", r.l === "plain" ? "" : r.l),
        element("span", "text", r.m.slice(0, 400), " ", element("span", "meta", r.f?.slice(0, 400).replaceAll("\n", " ") ?? "")));
      row.id = "row" + i;
      row.role = "option";
      row.ariaSelected = i === chosen;
      row.style.top = i * rowHeight + "px";
      row.onclick = () => select(i);
      return row;
    }));
    list.setAttribute("aria-activedescendant", "row" + chosen);
  }

  function settle(index, scrollTop) {
    chosen = index;
    const r = shown[index];
    $("detail").textContent = r ? [r.m, r.f ?? ""].join("  ") : "";
    $("rows").style.height = shown.length * rowHeight + "px";
    list.scrollTop = scrollTop;
    draw();
  }

  function select(index) {
    if (!shown.length) return;
    index = clamp(index, 0, shown.length - 1);
    pick((moment = shown[index].t));
    settle(index, clamp(list.scrollTop, (index + 1) * rowHeight - list.clientHeight, index * rowHeight));
  }

  function show(at) {
    moment = at;
    const index = lastBy(shown, at, (r) => r.t);
    settle(index, index * rowHeight - list.clientHeight / 2);
  }

  function filter() {
    const hidden = new Set([...$("hosts").querySelectorAll("input:not(:checked)")].map((box) => box.value));
    const wanted = levels[$("level").value], text = $("find").value.toLowerCase();
    shown = run.rows.filter((r) => !hidden.has(r.h ?? "") && (!wanted || wanted.includes(r.l)) &&
      (!text || (r.lower ??= (r.m + " " + (r.f ?? "")).toLowerCase()).includes(text)));
    $("count").textContent = shown.length.toLocaleString("en") + " of " + run.rows.length.toLocaleString("en");
    show(moment);
  }

  for (const name of ["", ...run.hosts.map((h) => h.name)]) {
    const box = Object.assign(element("input", ""), { type: "checkbox", value: name, checked: true });
    $("hosts").append(element("label", "chip", box, " " + (name || "script")));
  }
  list.style.setProperty("--who", clamp(Math.max(...run.hosts.map((h) => h.name.length)), 2, 24) + "ch");
  $("log-pane").oninput = filter;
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
  filter();
  return show;
}
