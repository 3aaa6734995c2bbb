// @ts-check
// A pane: rows of code, the ops in them, and how to light those up and bring them into view.

/**
 * The source or a stage, as `sheet.rs` writes it, and its `id` in an address. Only `rows` is HTML.
 * @typedef {{id: string, name: string, summary: string, rows: string[]}} Sheet
 */

/**
 * A row to show: its HTML, the label in its margin, its class in a diff, and the sheet and line
 * that it is from, as in `affine,12`.
 * @typedef {{html: string, label: string, kind?: string, place?: string}} Row
 */

/**
 * @typedef {object} Op
 * @property {Pane} pane
 * @property {number} index Its place among the pane's ops.
 * @property {number} row The row on which it starts.
 * @property {string} place That row's place; the second op on the row has `affine,12,2`.
 * @property {string} name Such as `mg.add`; empty if the text is not highlighted.
 * @property {string[]} origins Each is `line:column`.
 * @property {HTMLElement[]} parts An element for each row that it spans.
 */

const ROWS_PER_CHUNK = 50;

class Pane {
  static #made = 0;

  /** @type {Op[]} */
  ops = [];
  /** The ops that are lit, in order. @type {Op[]} */
  lit = [];
  /** The op that the arrow keys move from. @type {Op | undefined} */
  cursor;

  /** @type {Map<Element | null, Op>} */
  #opOfPart = new Map();
  /** @type {Map<string, Op>} */
  #opOfPlace = new Map();
  /** @type {Map<string, Op[]>} */
  #opsOfOrigin = new Map();
  /** @type {Map<string, number>} */
  #usesOfName = new Map();
  /** @type {Element | null} */
  #measured = null;
  #rowCount;
  #count = element("span", { class: "pane-count", hidden: "" });
  #map = element("div", { class: "map" });

  /**
   * @param {string} name
   * @param {string} summary
   * @param {Row[]} rows
   */
  constructor(name, summary, rows) {
    this.name = name;
    this.#rowCount = rows.length;
    this.code = element("div", { class: "code", tabindex: "0", "aria-label": name });
    this.code.innerHTML = rowsToHtml(rows);
    this.#findOps(`pane-${Pane.#made++}`, rows);
    this.code.setAttribute("role", this.ops.length > 0 ? "listbox" : "group");

    const heading = element("h2", {}, name);
    const about = element("span", { class: "pane-summary", title: summary }, summary);
    const header = element("header", {}, heading, about, this.#count);
    const attributes = { class: "pane", "data-stage": name };
    this.element = element("section", attributes, header, this.code, this.#map);
  }

  /**
   * @param {string} id
   * @param {Row[]} rows
   */
  #findOps(id, rows) {
    this.code.querySelectorAll(".row").forEach((rowElement, row) => {
      for (const [before, part] of rowElement.querySelectorAll(".op").entries()) {
        if (!(part instanceof HTMLElement)) continue;
        const place = `${rows[row].place}${before > 0 ? `,${before + 1}` : ""}`;
        const origins = part.dataset.origins?.split(" ") ?? [];
        let op = this.ops.at(-1);
        if (!op || !part.classList.contains("continued") || op.origins[0] !== origins[0]) {
          const name = part.querySelector(".hljs-keyword")?.textContent ?? "";
          op = { pane: this, index: this.ops.length, row, place, name, origins, parts: [] };
          this.#add(op);
          part.id = `${id}-op-${op.index}`;
          part.setAttribute("role", "option");
        }
        op.parts.push(part);
        this.#opOfPart.set(part, op);
        this.#opOfPlace.set(place, op);
      }
    });
  }

  /** @param {Op} op */
  #add(op) {
    this.ops.push(op);
    this.#usesOfName.set(op.name, (this.#usesOfName.get(op.name) ?? 0) + 1);
    for (const origin of op.origins) {
      const siblings = this.#opsOfOrigin.get(origin) ?? [];
      siblings.push(op);
      this.#opsOfOrigin.set(origin, siblings);
    }
  }

  /**
   * The op that an event happened on. A row's margin counts as its first op.
   * @param {Event} event
   */
  opAt({ target }) {
    if (!(target instanceof Element)) return undefined;
    const part = target.matches(".row") ? target.querySelector(".op") : target.closest(".op");
    return this.#opOfPart.get(part);
  }

  /** @param {string} place The place of any row that the op spans. */
  opIn(place) {
    return this.#opOfPlace.get(place);
  }

  /** @param {Op} op */
  moveCursor(op) {
    mark(this.cursor, "cursor", false);
    mark(op, "cursor", true);
    this.cursor = op;
    this.code.setAttribute("aria-activedescendant", op.parts[0].id);
  }

  /**
   * Lights the ops that have one of these origins, and no others.
   * @param {string[]} origins
   */
  light(origins) {
    for (const op of this.lit) mark(op, "lit", false);
    const related = new Set(origins.flatMap((origin) => this.#opsOfOrigin.get(origin) ?? []));
    this.lit = [...related].sort((a, b) => a.index - b.index);
    for (const op of this.lit) mark(op, "lit", true);

    this.#count.hidden = origins.length === 0 || this.ops.length === 0;
    this.#count.textContent = plural(this.lit.length, "op");
  }

  /** Marks where the lit ops are among all rows, if there are more rows than fit. */
  drawMap() {
    const bands = Math.min(100, this.#rowCount);
    const lit = this.#rowCount > this.rowsPerPage() ? this.lit : [];
    const litBands = new Set(lit.map((op) => Math.floor((op.row * bands) / this.#rowCount)));
    const tick = (/** @type {number} */ band) =>
      element("div", { style: `top: ${(100 * band) / bands}%; height: ${100 / bands}%` });
    this.#map.replaceChildren(...[...litBands].map(tick));
  }

  /**
   * The lit op that says most, which is the one with the rarest name: of all that an addition
   * becomes, it is the `llvm.fadd` and not one of many `llvm.insertvalue`.
   */
  keyOp() {
    const uses = (/** @type {Op} */ op) => this.#usesOfName.get(op.name) ?? 0;
    if (this.lit.length === 0) return undefined;
    return this.lit.reduce((best, op) => (uses(op) < uses(best) ? op : best));
  }

  /** Scrolls to the key op, with as many of the other lit ops as fit around it. */
  revealLit() {
    const key = this.keyOp();
    if (!key) return;
    const page = this.rowsPerPage();
    /** The rows of the lit ops within `reach` of the key op, if they fit on a page. */
    const fits = (/** @type {number} */ reach) => {
      const near = this.lit.filter((op) => Math.abs(op.row - key.row) <= reach);
      const last = near[near.length - 1];
      const rows = { first: near[0].row, last: last.row + last.parts.length - 1 };
      return rows.last - rows.first < page ? rows : undefined;
    };
    const alone = { first: key.row, last: key.row };
    const { first, last } = fits(page) ?? fits((page - 1) / 2) ?? alone;

    const { top, bottom } = this.#boundsOf(first, last);
    const { scrollTop, clientHeight } = this.code;
    if (top < scrollTop || bottom > scrollTop + clientHeight) {
      this.code.scrollTop = (top + bottom - clientHeight) / 2;
    }
    this.#revealName(key);
  }

  /**
   * Scrolls just far enough to show an op with a row to spare on each side.
   * @param {Op} op
   */
  reveal(op) {
    const { top, bottom } = this.#boundsOf(op.row - 1, op.row + 1);
    const { scrollTop, clientHeight } = this.code;
    this.code.scrollTop = Math.min(top, Math.max(scrollTop, bottom - clientHeight));
    this.#revealName(op);
  }

  /**
   * Scrolls sideways if the op's name is out of sight.
   * @param {Op} op
   */
  #revealName({ parts: [part] }) {
    // A chunk out of sight has no width until it is made to lay itself out.
    this.#measured?.classList.remove("measured");
    this.#measured = part.closest(".chunk");
    this.#measured?.classList.add("measured");

    const name = part.querySelector(".hljs-keyword");
    const { left, right } = (name ?? part).getBoundingClientRect();
    const { scrollLeft, clientWidth } = this.code;
    const start = left - this.code.getBoundingClientRect().left;
    const end = start + (name ? right - left : clientWidth / 4);
    if (start >= Math.min(scrollLeft, clientWidth / 5) && end <= clientWidth) return;
    const fitsUnscrolled = scrollLeft + end <= clientWidth;
    this.code.scrollLeft = fitsUnscrolled ? 0 : scrollLeft + start - clientWidth / 3;
  }

  rowHeight() {
    return parseFloat(getComputedStyle(this.code).lineHeight);
  }

  rowsPerPage() {
    return Math.max(1, Math.floor(this.code.clientHeight / this.rowHeight()));
  }

  /**
   * Where a run of rows lies in the scrolling area.
   * @param {number} first
   * @param {number} last
   */
  #boundsOf(first, last) {
    const padding = parseFloat(getComputedStyle(this.code.children[0]).paddingTop);
    const height = this.rowHeight();
    return { top: padding + first * height, bottom: padding + (last + 1) * height };
  }
}

/**
 * Adds a class to every part of an op, or removes it.
 * @param {Op | undefined} op
 * @param {string} name
 * @param {boolean} on
 */
function mark(op, name, on) {
  for (const part of op?.parts ?? []) part.classList.toggle(name, on);
}

/**
 * A line of a sheet, labelled with its number.
 * @param {Sheet} sheet
 * @param {number} index
 * @returns {Row}
 */
function rowOf(sheet, index) {
  return { html: sheet.rows[index], label: String(index + 1), place: `${sheet.id},${index + 1}` };
}

/** @param {Row[]} rows */
function rowsToHtml(rows) {
  const labelWidth = rows.reduce((width, row) => Math.max(width, row.label.length), 2);
  let html = `<div class="rows" style="--label-width: ${labelWidth}">`;
  for (let start = 0; start < rows.length; start += ROWS_PER_CHUNK) {
    const chunk = rows.slice(start, start + ROWS_PER_CHUNK);
    html += `<div class="chunk" style="--rows: ${chunk.length}">`;
    for (const row of chunk) {
      html += `<div class="row ${row.kind ?? ""}" data-label="${row.label}">${row.html}</div>`;
    }
    html += "</div>";
  }
  return `${html}</div>`;
}
