// @ts-check
// The view of stages side by side, with a button to show or hide each.

class StagesView {
  controls = byId("stage-controls", HTMLElement);
  button = byId("show-stages", HTMLButtonElement);
  #sheets;
  #spotlight;
  /** @type {Set<Sheet>} */
  #chosen = new Set();
  /** A pane is built when it is first shown. @type {Map<Sheet, Pane>} */
  #panes = new Map();

  /**
   * @param {Sheet[]} sheets
   * @param {Spotlight} spotlight
   */
  constructor(sheets, spotlight) {
    this.#sheets = sheets;
    this.#spotlight = spotlight;
    for (const sheet of sheets) {
      const button = element(
        "button",
        { title: sheet.summary, "data-stage": sheet.name },
        sheet.name,
      );
      button.addEventListener("click", () => this.#toggle(sheet));
      this.controls.append(button);
    }
  }

  /** @param {URLSearchParams} settings */
  follow(settings) {
    const named = sheetsIn(settings.get("stages"), this.#sheets);
    this.#chosen = new Set(named.length > 0 ? named : defaultSheets(this.#sheets));
  }

  settings() {
    const ids = this.#shown().map((sheet) => sheet.id);
    return { stages: ids.join(",") };
  }

  show() {
    this.#sheets.forEach((sheet, index) => {
      this.controls.children[index].setAttribute("aria-pressed", String(this.#chosen.has(sheet)));
    });
    this.#spotlight.show(this.#shown().map((sheet) => this.paneOf(sheet)));
  }

  #shown() {
    return this.#sheets.filter((sheet) => this.#chosen.has(sheet));
  }

  /** @param {Sheet} sheet */
  paneOf(sheet) {
    let pane = this.#panes.get(sheet);
    if (!pane) {
      const rows = sheet.rows.map((_, index) => rowOf(sheet, index));
      pane = new Pane(sheet.name, sheet.summary, rows);
      listen(pane, this.#spotlight);
      this.#panes.set(sheet, pane);
    }
    return pane;
  }

  /** @param {Sheet} sheet */
  #toggle(sheet) {
    if (!this.#chosen.has(sheet)) this.#chosen.add(sheet);
    else if (this.#chosen.size > 1) this.#chosen.delete(sheet);
    this.show();
  }
}

/**
 * The first, the middle and the last of the sheets that have ops to point at.
 * @param {Sheet[]} sheets
 */
function defaultSheets(sheets) {
  const linked = sheets.filter((sheet) => sheet.rows.some((row) => row.includes('class="op')));
  const from = linked.length > 1 ? linked : sheets;
  const places = [0, Math.floor((from.length - 1) / 2), from.length - 1];
  return from.filter((_, index) => places.includes(index));
}
