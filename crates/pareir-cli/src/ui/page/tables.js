// Lets a click on a heading sort its table.

/**
 * Calls `sort` with a column and 1 or -1 when its heading is chosen. Numbers start with the largest.
 * @param {HTMLTableElement} table
 * @param {(heading: HTMLTableCellElement, direction: number) => void} sort
 */
function onSort(table, sort) {
  const headings = [...table.rows[0].cells];
  for (const heading of headings) {
    heading.tabIndex = 0;
    heading.addEventListener("keydown", (event) => event.key === "Enter" && heading.click());
    heading.addEventListener("click", () => {
      const first = heading.classList.contains("number") ? "descending" : "ascending";
      const other = first === "ascending" ? "descending" : "ascending";
      const order = heading.getAttribute("aria-sort") === first ? other : first;
      headings.forEach((each) => each.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", order);
      sort(heading, order === "ascending" ? 1 : -1);
    });
  }
}

/** @type {(a: string | number, b: string | number) => number} */
const compare = (a, b) => Number(a > b) - Number(a < b);

for (const table of document.querySelectorAll("table:not(#symbols)")) {
  onSort(table, (heading, direction) => {
    /** @type {(row: HTMLTableRowElement) => string | number} */
    const key = (row) => {
      const text = row.cells[heading.cellIndex].textContent;
      return heading.classList.contains("number") ? parseFloat(text.replaceAll(",", "")) || 0 : text;
    };
    const rows = [...table.rows].slice(1).sort((a, b) => direction * compare(key(a), key(b)));
    table.tBodies[0].append(...rows);
  });
}
