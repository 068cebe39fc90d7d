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

function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}
