// @ts-check
// The panes on show, and the one op whose relatives are lit in all of them.

class Spotlight {
  #container = byId("panes", HTMLElement);
  #status = byId("status", HTMLElement);
  /** @type {Pane[]} */
  #panes = [];
  /** @type {Op | undefined} */
  #op;
  #pinned = false;
  #onChange;

  /** @param {() => void} onChange Called when the panes or the pin change. */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  pinnedOp() {
    return this.#pinned ? this.#op : undefined;
  }

  /**
   * Shows these panes in place of the others. A pinned op stays pinned, even if its pane goes.
   * @param {Pane[]} panes
   */
  show(panes) {
    for (const pane of this.#panes) if (!panes.includes(pane)) pane.element.remove();
    // Panes that stay are not moved, since that would lose their scroll positions.
    panes.forEach(({ element }, index) => {
      const present = this.#container.children[index] ?? null;
      if (present !== element) this.#container.insertBefore(element, present);
    });
    this.#panes = panes;

    // The same line can be in a stage's own pane and in a diff.
    const pinned = this.pinnedOp();
    const onShow = pinned && panes.map((pane) => pane.opIn(pinned.place)).find(Boolean);
    this.#pin(onShow ?? pinned);
    onShow?.pane.reveal(onShow);
  }

  /**
   * Follows the pointer or the cursor, unless an op is pinned.
   * @param {Op | undefined} op
   */
  point(op) {
    if (!this.#pinned && op !== this.#op) this.#shineOn(op, false);
  }

  /** @param {Pane} pane The pane that the pointer has left. */
  leave(pane) {
    if (this.#op?.pane === pane) this.point(undefined);
  }

  /** @param {Op | undefined} op The op to pin, or to release if it is pinned already. */
  togglePin(op) {
    this.#pin(op === this.pinnedOp() ? undefined : op);
  }

  release() {
    this.#pin(undefined);
  }

  /** @param {Op | undefined} op */
  #pin(op) {
    this.#shineOn(op, op !== undefined);
    this.#onChange();
  }

  /**
   * @param {Op | undefined} op
   * @param {boolean} pinned
   */
  #shineOn(op, pinned) {
    mark(this.#op, "pointed", false);
    this.#op?.parts[0].removeAttribute("aria-selected");
    this.#op = op;
    this.#pinned = pinned;
    mark(op, "pointed", true);
    if (pinned) op?.parts[0].setAttribute("aria-selected", "true");

    for (const pane of this.#panes) pane.light(op?.origins ?? []);
    for (const pane of this.#panes) {
      if (pane !== op?.pane) pane.revealLit();
      pane.drawMap();
    }
    this.#status.textContent = this.#describe();
  }

  #describe() {
    const op = this.#op;
    if (!op) return "Point at an op to see what it came from and became.";
    const counts = this.#panes
      .filter((pane) => pane.ops.length > 0 && (pane !== op.pane || this.#panes.length === 1))
      .map((pane) => `${plural(pane.lit.length, "op")} in ${pane.name}`);
    const advice = this.#pinned ? "Pinned" : "Click to pin";
    return [op.name, counts.join(", "), advice].filter(Boolean).join(" · ");
  }
}
