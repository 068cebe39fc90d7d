
// Draws the lanes. It calls choose with each moment that the reader picks, and
// moved when another part of the run comes into sight.
function makeTimeline(run, choose, moved) {
  const end = Math.max(run.end, 1e6);
  const changes = [...run.steps, ...run.faults, ...run.hosts.flatMap((h) => [...h.states, ...h.tables])]
    .map((item) => item.at).concat(run.faults.map((f) => f.to)).sort((a, b) => a - b);
  let from = 0, width = end, moment = 0;
  const percent = (at) => (100 * (at - from)) / width;

  // Items of a kind that would share a pixel are drawn once, so a long run stays light.
  function place(lane, items, describe) {
    const taken = new Set();
    items.forEach((item, i) => {
      const { kind, to = item.at, label = "", title = label || item.text } = describe(item, i);
      if (to < from || item.at > from + width) return;
      const left = Math.max(0, percent(item.at)), span = Math.min(100, percent(to)) - left;
      const pixel = kind + Math.round(left * 10);
      if (span < 0.1 && taken.has(pixel)) return;
      taken.add(pixel);
      const box = element("div", kind, span > 1 ? label : "");
      box.style.left = left + "%";
      if (to > item.at) box.style.width = span + "%";
      box.title = seconds(item.at) + " " + title;
      lane.append(box);
    });
  }

  function lane(name, kind = "", title = "") {
    $("names").appendChild(element("div", "lane", name)).title = title;
    return $("lanes").appendChild(element("div", "lane " + kind));
  }

  function placeStates(lane, states, labelOf = (s) => s.text) {
    place(lane, states, (s, i) => ({ kind: "state " + s.text, to: states[i + 1]?.at ?? end, label: labelOf(s) }));
  }

  function drawHost(host) {
    const own = lane(host.short, "host", host.name);
    placeStates(own, host.states, (s) => standing(host, s.at, s.text));
    place(own, run.faults.filter((f) => f.hosts?.includes(host.name) ?? true), (f) => ({ kind: "band", to: f.to }));
    place(own, host.pins, (pin) => ({ kind: pin.kind }));
    for (const program of host.programs) {
      placeStates(lane(program.name, "program", program.name + " on " + host.name), program.states);
    }
  }

  // Faults that overlap get a lane each.
  const stacks = [];
  for (const fault of run.faults) {
    const free = stacks.find((stack) => stack.at(-1).to < fault.at);
    if (free) free.push(fault);
    else stacks.push([fault]);
  }

  function draw() {
    $("names").replaceChildren();
    $("lanes").replaceChildren();
    const most = clamp($("track").clientWidth / 70, 4, 12);
    const unit = 10 ** Math.floor(Math.log10(width / most)), gap = [1, 2, 5, 10].map((n) => n * unit).find((n) => width / n <= most);
    const axis = lane("", "axis");
    for (let at = Math.ceil(from / gap) * gap; percent(at) < 97; at += gap) {
      axis.appendChild(element("div", "tick", at / 1e9 + "s")).style.left = percent(at) + "%";
    }
    place(lane("script"), run.steps, (s) => ({ kind: s === run.failedStep ? "step failed" : "step" }));
    for (const stack of stacks) place(lane("faults"), stack, (f) => ({ kind: "fault", to: f.to, label: f.text }));
    run.hosts.forEach(drawHost);
    drawCursor();
  }

  function drawCursor() {
    $("cursor").hidden = moment < from || moment > from + width;
    $("cursor").style.left = percent(moment) + "%";
  }

  function frame(newFrom, newWidth) {
    width = Math.round(clamp(newWidth, 1e6, end));
    from = Math.round(clamp(newFrom, 0, end - width));
    draw();
    moved();
  }

  const centre = (newWidth) => frame(moment - newWidth / 2, newWidth);
  const go = (at) => choose(clamp(Math.round(at), 0, run.end));
  const before = (times) => go(times[lastBy(times, moment - 1, (t) => t)] ?? 0);
  const after = (times) => go(times[lastBy(times, moment, (t) => t) + 1] ?? end);
  const stepTimes = run.steps.map((s) => s.at);
  const keys = {
    ArrowLeft: () => go(moment - width / 100), ArrowRight: () => go(moment + width / 100),
    PageUp: () => go(moment - width / 10), PageDown: () => go(moment + width / 10),
    ArrowUp: () => before(changes), ArrowDown: () => after(changes),
    ",": () => before(stepTimes), ".": () => after(stepTimes),
    Home: () => go(0), End: () => go(end),
    "+": () => centre(width / 2), "=": () => centre(width / 2), "-": () => centre(width * 2),
  };
  onKeys($("timeline"), keys);
  $("zoom-in").onclick = keys["+"];
  $("zoom-out").onclick = keys["-"];
  $("track").onpointerdown = $("track").onpointermove = (event) => {
    if (event.buttons !== 1) return;
    const box = $("track").getBoundingClientRect();
    go(from + (width * (event.clientX - box.left)) / box.width);
  };
  $("track").addEventListener("wheel", (event) => {
    if (width === end || event.ctrlKey) return;
    event.preventDefault();
    frame(from + (width * (event.deltaX + event.deltaY)) / $("track").clientWidth, width);
  }, { passive: false });

  const shown = new Set(run.hosts.flatMap((h) => [...h.states.map((s) => s.text), ...h.pins.map((pin) => pin.kind)]));
  if (run.faults.length) shown.add("fault");
  const names = { dns: "DNS trouble", point: "point fired" };
  for (const kind of ["down", "up", "starting", "learner", "follower", "leader", "leaderless", "paused", "fault", "dns", "point"]) {
    if (shown.has(kind)) $("legend").append(element("span", "", element("i", kind), names[kind] ?? kind));
  }
  $("timeline").ariaValueMax = end / 1e9;

  return {
    show(at) {
      moment = at;
      if (at < from || at > from + width) centre(width);
      drawCursor();
      $("timeline").ariaValueNow = at / 1e9;
      $("timeline").ariaValueText = $("moment").value = seconds(at);
    },
    zoom: () => (width < end ? from + "-" + (from + width) : ""),
    setZoom(text) {
      const [first, last] = (text ?? "").split("-").map(Number);
      if (last > first) frame(first, last - first);
      else frame(0, end);
    },
  };
}
