"use strict";

const $ = (id) => document.getElementById(id);
const seconds = (ns) => (ns / 1e9).toFixed(3) + "s";
const clamp = (n, low, high) => Math.max(low, Math.min(high, n));

// Text reaches the page only through here, and never as markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// Returns the index of the last item at or before a moment, or -1.
function lastBy(items, moment, timeOf = (item) => item.at) {
  let low = 0, high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= moment) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

// Draws the lanes, and calls choose with each moment that the user picks.
function makeTimeline(run, choose) {
  const end = Math.max(run.end, 1e6);
  const changes = [...run.steps, ...run.faults, ...run.hosts.flatMap((h) => [...h.states, ...h.tables])]
    .map((item) => item.at).concat(run.faults.map((f) => f.to)).sort((a, b) => a - b);
  let from = 0, width = end, moment = 0;
  const percent = (at) => (100 * (at - from)) / width;

  // Items that would share a pixel are drawn once, so a long run stays light.
  function place(lane, items, describe) {
    let taken = NaN;
    items.forEach((item, i) => {
      const { kind, to = item.at, label = "", title } = describe(item, i);
      if (to < from || item.at > from + width) return;
      const left = Math.max(0, percent(item.at)), span = Math.min(100, percent(to)) - left;
      if (span < 0.1 && Math.round(left * 10) === taken) return;
      taken = Math.round(left * 10);
      const box = element("div", kind, span > 4 ? label : "");
      box.style.left = left + "%";
      if (to > item.at) box.style.width = span + "%";
      box.title = seconds(item.at) + " " + (title ?? item.text);
      lane.append(box);
    });
  }

  function draw() {
    $("names").replaceChildren();
    $("lanes").replaceChildren();
    const lane = (name, kind = "") => {
      $("names").append(element("div", "lane", name));
      return $("lanes").appendChild(element("div", "lane " + kind));
    };
    const unit = 10 ** Math.floor(Math.log10(width / 4)), gap = [1, 2, 5].map((n) => n * unit).find((n) => width / n <= 12);
    const axis = lane("", "axis");
    for (let at = Math.ceil(from / gap) * gap; percent(at) < 97; at += gap) {
      axis.appendChild(element("div", "tick", at / 1e9 + "s")).style.left = percent(at) + "%";
    }
    place(lane("script"), run.steps, (s) => ({ kind: s.line === run.failedLine ? "step failed" : "step", title: s.line + ": " + s.text }));
    // Faults that overlap get a lane each.
    const stacks = [];
    for (const fault of run.faults) {
      const free = stacks.find((stack) => stack.at(-1).to <= fault.at);
      if (free) free.push(fault);
      else stacks.push([fault]);
    }
    for (const stack of stacks) place(lane("faults"), stack, (f) => ({ kind: "fault", to: f.to, label: f.text }));
    for (const host of run.hosts) {
      const own = lane(host.name, "host");
      place(own, host.states, (s, i) => ({ kind: "state " + s.text, to: host.states[i + 1]?.at ?? end, label: s.text }));
      place(own, run.faults.filter((f) => f.hosts?.includes(host.name) ?? true), (f) => ({ kind: "band", to: f.to }));
      place(own, host.dns, () => ({ kind: "dns" }));
    }
    $("cursor").style.left = percent(moment) + "%";
  }

  function frame(newWidth) {
    width = clamp(newWidth, 1e6, end);
    from = clamp(moment - width / 2, 0, end - width);
    draw();
  }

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
    "+": () => frame(width / 2), "=": () => frame(width / 2), "-": () => frame(width * 2),
  };
  onKeys($("timeline"), keys);
  $("zoom-in").onclick = keys["+"];
  $("zoom-out").onclick = keys["-"];
  $("track").onpointerdown = $("track").onpointermove = (event) => {
    if (event.buttons !== 1) return;
    const box = $("track").getBoundingClientRect();
    go(from + (width * (event.clientX - box.left)) / box.width);
  };

  const shown = new Set(run.hosts.flatMap((h) => h.states.map((s) => s.text)));
  const key = (kind, name) => $("legend").append(element("span", "", element("i", kind), name));
  for (const state of ["down", "starting", "learner", "follower", "leader", "leaderless", "paused"]) {
    if (shown.has(state)) key(state, state);
  }
  if (run.faults.length) key("fault", "fault");
  if (run.hosts.some((h) => h.dns.length)) key("dns", "DNS failure");
  $("timeline").ariaValueMax = end / 1e9;
  draw();

  return function show(at) {
    moment = at;
    if (at < from || at > from + width) frame(width);
    $("cursor").style.left = percent(at) + "%";
    $("timeline").ariaValueNow = at / 1e9;
    $("timeline").ariaValueText = $("moment").value = seconds(at);
  };
}

function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}
