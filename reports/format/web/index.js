"use strict";

const find = document.getElementById("find");
const runs = [...document.querySelectorAll("#runs tbody tr")].map((row) => ({ row, text: row.textContent.toLowerCase() }));

document.addEventListener("input", () => {
  const statuses = [...document.querySelectorAll(".chip input:checked")].map((box) => box.value);
  const wanted = find.value.toLowerCase();
  for (const { row, text } of runs) {
    row.hidden = !statuses.includes(row.dataset.status) || !text.includes(wanted);
  }
});
