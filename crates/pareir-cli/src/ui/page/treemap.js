// Lays boxes out so that they come close to squares.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/**
 * Fills the shorter side of what is left with a row, for as long as that makes its worst box better.
 * @param {number[]} sizes Positive, and the largest first.
 * @param {Box} whole
 * @returns {Box[]}
 */
function squarify(sizes, whole) {
  const scale = (whole.width * whole.height) / sizes.reduce((sum, size) => sum + size, 0);
  const areas = sizes.map((size) => size * scale);
  const boxes = [];
  let { x, y, width, height } = whole;
  while (boxes.length < areas.length) {
    const first = boxes.length;
    const side = Math.min(width, height);
    /** @type {(total: number, last: number) => number} */
    const worstRatio = (total, last) =>
      Math.max((side ** 2 * areas[first]) / total ** 2, total ** 2 / (side ** 2 * areas[last]));
    let end = first + 1;
    let total = areas[first];
    while (end < areas.length && worstRatio(total + areas[end], end) <= worstRatio(total, end - 1)) {
      total += areas[end++];
    }

    const thickness = total / side;
    const isColumn = width >= height;
    let offset = 0;
    for (const area of areas.slice(first, end)) {
      const length = area / thickness;
      boxes.push(
        isColumn
          ? { x, y: y + offset, width: thickness, height: length }
          : { x: x + offset, y, width: length, height: thickness },
      );
      offset += length;
    }
    if (isColumn) {
      x += thickness;
      width -= thickness;
    } else {
      y += thickness;
      height -= thickness;
    }
  }
  return boxes;
}
