
// A host's state, with the release that it runs where releases are mixed.
function standing(host, at, state = host.states[lastBy(host.states, at)].text) {
  const version = state !== "down" && host.versions[lastBy(host.versions, at)]?.text;
  return version ? state + " " + version : state;
}

// Members that hold the same table share one, so that a disagreement stands out.
function showTables(run, at) {
  const groups = new Map();
  for (const host of run.hosts.filter((h) => h.member)) {
    const table = host.tables[lastBy(host.tables, at)];
    const key = table?.members ? JSON.stringify([table.cluster, table.members]) : "";
    if (!groups.has(key)) groups.set(key, { table, holders: [] });
    const state = host.states[lastBy(host.states, at)].text;
    groups.get(key).holders.push(element("span", "holder " + state, element("b", "", host.short), " " + standing(host, at)));
  }
  $("tables").replaceChildren(...[...groups.values()].map(({ table, holders }) => {
    const title = element("p", "", ...holders, element("span", "meta", table?.members ? "cluster " + table.cluster : "no table"));
    const rows = (table?.members ?? []).map(([id, name, role, urls]) =>
      element("tr", "", element("td", "meta", id), element("td", name ? "" : "unstarted", name || "unstarted"), element("td", "", role), element("td", "", urls)));
    return element("div", "view", title, element("table", "", ...rows));
  }));
}

function showFaults(run, at) {
  const inForce = run.faults.filter((f) => f.at <= at && (at < f.to || f.open));
  $("in-force").hidden = !run.faults.length;
  $("in-force").replaceChildren(inForce.length ? "In force:" : "No fault is in force.", ...inForce.map((f) => element("span", "fault", f.text)));
}

// Calls choose with each step that the reader picks in the script, and returns a function
// that marks a line as the current one.
function makeScript(run, choose) {
  const pane = $("script"), firstSteps = new Map();
  for (const step of run.steps) {
    if (pane.children[step.line - 1] && !firstSteps.has(step.line)) firstSteps.set(step.line, step);
  }
  for (const line of pane.children) line.classList.toggle("meta", line.textContent.startsWith("#"));
  for (const [number, step] of firstSteps) {
    pane.children[number - 1].classList.add("ran");
    pane.children[number - 1].onclick = () => choose(step);
  }
  const played = [...firstSteps.values()].sort((a, b) => a.line - b.line);
  let current = 0;
  const go = (step) => step && choose(step);
  if (played.length) {
    onKeys(pane, {
      ArrowUp: () => go(played.findLast((s) => s.line < current)), ArrowDown: () => go(played.find((s) => s.line > current)),
      Home: () => go(played[0]), End: () => go(played.at(-1)),
    });
  }
  return function show(number) {
    current = number;
    pane.querySelector(".current")?.classList.remove("current");
    const line = pane.children[number - 1];
    if (!line) return;
    line.classList.add("current");
    pane.scrollTop = clamp(pane.scrollTop, line.offsetTop + 3 * line.offsetHeight - pane.clientHeight, line.offsetTop - line.offsetHeight);
  };
}
