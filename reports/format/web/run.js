
const run = { hosts: [], faults: [], rows: [], ...JSON.parse($("data").textContent) };
run.rows.forEach((r, index) => (r.index = index));
run.steps = run.rows.filter((r) => r.l === "step").map((r) => ({ at: r.t, text: r.m, line: r.n, row: r }));
run.failedStep = run.steps.findLast((s) => $("script").children[s.line - 1]?.classList.contains("failed"));
run.hosts = run.hosts.map((host) => ({
  versions: [], programs: [], tables: [], ...host,
  pins: run.rows.filter((r) => r.p && r.h === host.name).map((r) => ({ at: r.t, text: r.m, kind: r.p })),
}));

// The reader's place: a moment, and the index of a row, as many rows may share the moment.
let moment = run.end, place = -1;

function remember() {
  address.write({ at: moment, row: place, zoom: timeline.zoom(), ...logs.filters() });
}

function go(at, index = lastBy(run.rows, at, (r) => r.t)) {
  [moment, place] = [at, index];
  timeline.show(at);
  logs.show(index);
  showTables(run, at);
  showFaults(run, at);
  showLine(run.rows[index]?.n ?? 0);
  remember();
}

const goToRow = (r) => go(r.t, r.index);
const timeline = makeTimeline(run, go, remember);
const showLine = makeScript(run, (step) => goToRow(step.row));
const logs = makeLogs(run, goToRow, remember);

address.follow((saved) => {
  const number = (name) => (/^\d+$/.test(saved.get(name)) ? Number(saved.get(name)) : undefined);
  logs.setFilters(saved);
  go(Math.min(number("at") ?? run.end, run.end), run.rows[number("row")]?.index);
  timeline.setZoom(saved.get("zoom"));
});
