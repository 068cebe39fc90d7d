
const runs = [...document.querySelectorAll("#runs tbody tr")].map((row) => ({ row, text: row.textContent.toLowerCase() }));

function filterRuns() {
  const hidden = unticked(document), wanted = $("find").value.toLowerCase();
  for (const { row, text } of runs) {
    row.hidden = hidden.includes(row.dataset.status) || !text.includes(wanted);
  }
  $("no-runs").hidden = runs.some(({ row }) => !row.hidden);
}

document.addEventListener("input", () => {
  filterRuns();
  address.write({ find: $("find").value, hide: unticked(document).join() });
});

address.follow((saved) => {
  $("find").value = saved.get("find") ?? "";
  untick(document, saved.get("hide"));
  filterRuns();
});
