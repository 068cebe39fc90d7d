
const run = { hosts: [], faults: [], steps: [], rows: [], ...JSON.parse($("data").textContent) };
run.hosts = run.hosts.map((host) => ({ dns: [], tables: [], ...host }));
run.failedLine = Number($("script").dataset.failed);

// Hosts that hold the same table share one, so that a disagreement stands out.
function showTables(at) {
  const groups = new Map();
  for (const host of run.hosts) {
    const table = host.tables[lastBy(host.tables, at)];
    const key = table?.members ? JSON.stringify([table.cluster, table.members]) : "";
    if (!groups.has(key)) groups.set(key, { table, holders: [] });
    const state = host.states[lastBy(host.states, at)].text;
    groups.get(key).holders.push(element("span", "holder " + state, element("b", "", host.name), " " + state));
  }
  $("tables").replaceChildren(...[...groups.values()].map(({ table, holders }) => {
    const title = element("p", "", ...holders, element("span", "meta", table?.members ? "cluster " + table.cluster : "no table"));
    const rows = (table?.members ?? []).map(([id, name, role, urls]) =>
      element("tr", "", element("td", "meta", id), element("td", name ? "" : "unstarted", name || "unstarted"), element("td", "", role), element("td", "", urls)));
    return element("div", "view", title, element("table", "", ...rows));
  }));
}

const scriptLine = (number) => $("script").children[number - 1];

function showStep(number) {
  $("script").querySelector(".current")?.classList.remove("current");
  const line = scriptLine(number);
  if (!line) return;
  line.classList.add("current");
  $("script").scrollTop = clamp($("script").scrollTop, line.offsetTop + 3 * line.offsetHeight - $("script").clientHeight, line.offsetTop - line.offsetHeight);
}

function showAllButLogs(at) {
  showTimeline(at);
  showTables(at);
  showStep(run.steps[lastBy(run.steps, at)]?.line);
}

function choose(at) {
  showAllButLogs(at);
  showLogs(at);
}

const showTimeline = makeTimeline(run, choose);
const showLogs = makeLogs(run, showAllButLogs);
for (const line of $("script").children) line.classList.toggle("meta", line.textContent.startsWith("#"));
for (const step of run.steps) {
  const line = scriptLine(step.line);
  if (!line || line.onclick) continue;
  line.classList.add("ran");
  line.onclick = () => {
    choose(step.at);
    showStep(step.line);
  };
}
scriptLine(run.failedLine)?.classList.add("failed");
choose(run.end);
