// @ts-check
// A line diff, by Myers' algorithm ("An O(ND) Difference Algorithm and Its Variations", 1986).

/**
 * One line of a diff, with its index in the old text, the new text, or both.
 * @typedef {{kind: "removed", before: number}
 *   | {kind: "added", after: number}
 *   | {kind: "same", before: number, after: number}} Edit
 */

/**
 * A search takes time and memory in the square of its edits. After this many it settles for the
 * best path so far and starts afresh from there, so the diff is still right but may not be minimal.
 */
const EDITS_PER_SEARCH = 2000;

/**
 * The edits that turn one list of lines into another.
 * @param {string[]} before
 * @param {string[]} after
 */
function diffLines(before, after) {
  // Lines that only one side has can never match, and lowering makes most lines so. The search
  // leaves them out, and compares numbers in place of the others.
  const ids = new Map(after.map((line, index) => [line, index]));
  const inBefore = new Set(before);
  const left = [...before.keys()].filter((index) => ids.has(before[index]));
  const right = [...after.keys()].filter((index) => inBefore.has(after[index]));
  const matches = commonSubsequence(
    Int32Array.from(left, (index) => ids.get(before[index]) ?? -1),
    Int32Array.from(right, (index) => ids.get(after[index]) ?? -1),
  );

  /** @type {Edit[]} */
  const edits = [];
  let [i, j] = [0, 0];
  const changeUpTo = (/** @type {number} */ endI, /** @type {number} */ endJ) => {
    while (i < endI) edits.push({ kind: "removed", before: i++ });
    while (j < endJ) edits.push({ kind: "added", after: j++ });
  };
  for (const [x, y] of matches) {
    changeUpTo(left[x], right[y]);
    edits.push({ kind: "same", before: i++, after: j++ });
  }
  changeUpTo(before.length, after.length);
  return edits;
}

/**
 * Rising pairs of indices at which `a` and `b` agree.
 * @param {Int32Array} a
 * @param {Int32Array} b
 */
function commonSubsequence(a, b) {
  const matches = [];
  let [x, y] = [0, 0];
  while (x < a.length && y < b.length) {
    const path = shortestPath(a.subarray(x), b.subarray(y));
    for (const [dx, dy] of path.matches) matches.push([x + dx, y + dy]);
    x += path.x;
    y += path.y;
  }
  return matches;
}

/**
 * Walks from the start of both lists towards their ends with as few edits as it can. Returns how
 * far it got in each, and the matches on the way.
 * @param {Int32Array} a
 * @param {Int32Array} b
 */
function shortestPath(a, b) {
  /**
   * `reach[d][n]` is how far into `a` a path of `d` edits gets when `n` of them are removals, or
   * -1 if there is no such path. It is then `d - 2 * n` further into `b`.
   * @type {Int32Array[]}
   */
  const reach = [];

  /** Where that path stands after its last edit, and whether the edit is a removal. */
  const lastEdit = (/** @type {number} */ d, /** @type {number} */ n) => {
    if (d === 0) return { x: 0, removal: false };
    const added = n < d ? reach[d - 1][n] : -1;
    const removed = n > 0 ? reach[d - 1][n - 1] : -1;
    const byAdding = added + d - 2 * n <= b.length ? added : -1;
    const byRemoving = removed >= 0 && removed < a.length ? removed + 1 : -1;
    return { x: Math.max(byAdding, byRemoving), removal: byRemoving > byAdding };
  };

  let best = { d: 0, n: 0, x: 0, y: 0 };
  for (let d = 0; d <= EDITS_PER_SEARCH && best.x + best.y < a.length + b.length; d++) {
    reach.push(new Int32Array(d + 1).fill(-1));
    for (let n = 0; n <= d; n++) {
      let { x } = lastEdit(d, n);
      if (x < 0) continue;
      let y = x + d - 2 * n;
      for (; x < a.length && y < b.length && a[x] === b[y]; x++) y++;
      reach[d][n] = x;
      if (x + y > best.x + best.y) best = { d, n, x, y };
    }
  }

  const matches = [];
  for (let { d, n } = best; d >= 0; d--) {
    const edit = lastEdit(d, n);
    for (let x = reach[d][n] - 1; x >= edit.x; x--) matches.push([x, x + d - 2 * n]);
    if (edit.removal) n--;
  }
  return { x: best.x, y: best.y, matches: matches.reverse() };
}
