for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const descending = heading.ariaSort !== "descending";
    for (const other of heading.parentElement.children) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
    const body = heading.closest("table").tBodies[0];
    const rows = [...body.rows].sort((first, second) => {
      const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
      const order = (a.dataset.value ?? 0) - (b.dataset.value ?? 0);
      return (descending ? -1 : 1) * (order || a.textContent.localeCompare(b.textContent));
    });
    body.append(...rows);
  });
}

// A table that is too wide puts its intervals under its figures. If it still is, each row
// becomes a card. All are measured before any is changed, which saves a layout for each.
let fittedTo;
function fitTables() {
  if (fittedTo === innerWidth) return;
  fittedTo = innerWidth;
  let boxes = [...document.querySelectorAll(".scroll")];
  const keepTooWide = () => (boxes = boxes.filter((box) => box.scrollWidth > box.clientWidth));
  for (const box of boxes) box.className = "scroll";
  for (const box of keepTooWide()) box.classList.add("stacked");
  for (const box of keepTooWide()) {
    box.classList.add("cards");
    const names = [...box.querySelectorAll("th")].map((heading) => heading.textContent);
    for (const cell of box.querySelectorAll("td")) cell.dataset.name = names[cell.cellIndex];
  }
}
fitTables();
addEventListener("resize", fitTables);
