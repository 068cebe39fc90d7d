
// What the reader has chosen lives after the # of the address, so that a reload,
// the back button and a shared link all show the same.
const address = {
  read: () => new URLSearchParams(location.hash.slice(1)),

  // Browsers limit how often the address may change, and a drag would change it for each pixel.
  write(values) {
    const given = Object.entries(values).filter(([, value]) => value !== "");
    clearTimeout(this.waiting);
    this.flush = () => history.replaceState(null, "", "#" + new URLSearchParams(given));
    this.waiting = setTimeout(this.flush, 100);
  },

  // Calls restore now, and whenever the reader comes to another address of this page.
  follow(restore) {
    addEventListener("hashchange", () => restore(this.read()));
    addEventListener("click", (event) => {
      if (!event.target.closest("a")) return;
      clearTimeout(this.waiting);
      this.flush?.();
    }, true);
    restore(this.read());
  },
};

// The values of the boxes under a node that are not ticked, as the address has them.
const unticked = (node) => [...node.querySelectorAll("input[type=checkbox]:not(:checked)")].map((box) => box.value);

function untick(node, values) {
  for (const box of node.querySelectorAll("input[type=checkbox]")) box.checked = !values?.split(",").includes(box.value);
}
