// @ts-check
// What the pointer, a finger and the keyboard do in a pane.

/**
 * @param {Pane} pane
 * @param {Spotlight} spotlight
 */
function listen(pane, spotlight) {
  const { code } = pane;

  // Not `pointerover`, which also fires when rows scroll under a pointer at rest.
  code.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "touch") spotlight.point(pane.opAt(event));
  });
  code.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") spotlight.leave(pane);
  });

  code.addEventListener("click", (event) => {
    const draggedOverText = getSelection()?.type === "Range";
    if (draggedOverText) return;
    const op = pane.opAt(event);
    if (op) pane.moveCursor(op);
    spotlight.togglePin(op);
  });

  /** @param {Op | undefined} op */
  const moveTo = (op) => {
    if (!op) return;
    pane.moveCursor(op);
    pane.reveal(op);
    spotlight.point(op);
  };

  // Tabbing into a pane follows the lit op there.
  code.addEventListener("focus", () => {
    if (!code.matches(":focus-visible")) return;
    const cursorIsLit = pane.cursor && pane.lit.includes(pane.cursor);
    moveTo((cursorIsLit ? pane.cursor : pane.keyOp()) ?? pane.cursor ?? pane.ops[0]);
  });

  code.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || pane.ops.length === 0) return;
    if (event.key === "Enter" || event.key === " ") {
      spotlight.togglePin(pane.cursor);
    } else if (event.key === "Home" || event.key === "End") {
      code.scrollTop = event.key === "Home" ? 0 : code.scrollHeight;
      moveTo(pane.ops.at(event.key === "Home" ? 0 : -1));
    } else {
      const page = pane.rowsPerPage();
      const rows = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page }[event.key];
      if (!rows) return;
      const next = opAfter(pane.cursor, event.shiftKey ? pane.lit : pane.ops, rows);
      // Beyond the last op there may be more rows to read.
      if (!next && !event.shiftKey) code.scrollTop += rows * pane.rowHeight();
      moveTo(next);
    }
    event.preventDefault();
  });
}

/**
 * The op that a move of so many rows down from the cursor ends on: the furthest within that
 * distance, but the very next one for a single row. Negative rows are up.
 * @param {Op | undefined} cursor
 * @param {Op[]} ops
 * @param {number} rows
 * @returns {Op | undefined}
 */
function opAfter(cursor, ops, rows) {
  if (!cursor) return ops[0];
  const ahead = ops.filter((op) => (op.index - cursor.index) * rows > 0);
  if (rows < 0) ahead.reverse();
  if (Math.abs(rows) === 1) return ahead[0];
  return ahead.findLast((op) => Math.abs(op.row - cursor.row) <= Math.abs(rows)) ?? ahead[0];
}
