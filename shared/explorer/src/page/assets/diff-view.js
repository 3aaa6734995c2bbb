// @ts-check
// The view of what changed from one stage to another.

/** How many unchanged lines stay on each side of a change. */
const CONTEXT = 3;

class DiffView {
  controls = byId("diff-controls", HTMLElement);
  button = byId("show-diff", HTMLButtonElement);
  #from = byId("diff-from", HTMLSelectElement);
  #to = byId("diff-to", HTMLSelectElement);
  #loose = byId("diff-loose", HTMLInputElement);
  #fold = byId("diff-fold", HTMLInputElement);
  #sheets;
  #spotlight;

  /**
   * @param {Sheet[]} sheets
   * @param {Spotlight} spotlight
   */
  constructor(sheets, spotlight) {
    this.#sheets = sheets;
    this.#spotlight = spotlight;
    for (const { name } of sheets) {
      this.#from.add(new Option(name));
      this.#to.add(new Option(name));
    }
    this.button.disabled = sheets.length < 2;
    this.controls.addEventListener("change", () => this.show());
  }

  /**
   * Sets the controls, and says whether the settings ask for a diff.
   * @param {URLSearchParams} settings
   */
  follow(settings) {
    const [from, to] = sheetsIn(settings.get("diff"), this.#sheets);
    // The default is the stage in the middle of the other view, against the one before it.
    const middle = Math.max(0, this.#sheets.indexOf(defaultSheets(this.#sheets)[1]));
    this.#from.selectedIndex = to ? this.#sheets.indexOf(from) : Math.max(0, middle - 1);
    this.#to.selectedIndex = to ? this.#sheets.indexOf(to) : middle;
    this.#loose.checked = settings.get("ignore-names") !== "no";
    this.#fold.checked = settings.get("changes-only") !== "no";
    return to !== undefined;
  }

  settings() {
    const [from, to] = this.#sides();
    return {
      diff: `${from.id},${to.id}`,
      "ignore-names": this.#loose.checked ? undefined : "no",
      "changes-only": this.#fold.checked ? undefined : "no",
    };
  }

  #sides() {
    return [this.#from, this.#to].map((choice) => this.#sheets[choice.selectedIndex]);
  }

  show() {
    const [from, to] = this.#sides();
    const key = (/** @type {string} */ row) => textToCompare(row, this.#loose.checked);
    const edits = diffLines(from.rows.map(key), to.rows.map(key));

    const count = (/** @type {Edit["kind"]} */ kind) => edits.filter((e) => e.kind === kind).length;
    const changed = count("same") < edits.length;
    const summary = `${plural(count("removed"), "line")} removed, ${count("added")} added`;
    const rows = diffRows(edits, from, to);
    const pane = new Pane(
      `${from.name} → ${to.name}`,
      changed ? summary : "No changes",
      changed && this.#fold.checked ? foldUnchanged(rows) : rows,
    );
    listen(pane, this.#spotlight);
    this.#spotlight.show([pane]);
  }
}

/**
 * A row without its tags. One new op renumbers every value and block after it, and one new loop
 * indents its whole body, so a loose comparison leaves names and indentation out as well.
 * @param {string} row
 * @param {boolean} loose
 */
function textToCompare(row, loose) {
  const withoutTags = (/** @type {string} */ html) => html.replace(/<[^>]*>/g, "");
  if (!loose) return withoutTags(row);
  return withoutTags(row.replace(/(?<=class="hljs-(?:variable|symbol)">)[^<]*/g, "%")).trim();
}

/**
 * A row for each edit, labelled with its line numbers on both sides and its sign.
 * @param {Edit[]} edits
 * @param {Sheet} from
 * @param {Sheet} to
 * @returns {Row[]}
 */
function diffRows(edits, from, to) {
  const width = String(to.rows.length).length;
  return edits.map((edit) => {
    const before = edit.kind === "added" ? "" : String(edit.before + 1);
    const after = edit.kind === "removed" ? "" : String(edit.after + 1);
    const sign = { removed: "−", added: "+", same: " " }[edit.kind];
    return {
      ...(edit.kind === "removed" ? rowOf(from, edit.before) : rowOf(to, edit.after)),
      label: `${before} ${after.padStart(width)} ${sign}`,
      kind: edit.kind,
    };
  });
}

/**
 * Replaces each run of rows that are far from any change with one row that counts them.
 * @param {Row[]} rows
 */
function foldUnchanged(rows) {
  const isFar = (/** @type {number} */ index) =>
    rows.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).every((r) => r.kind === "same");
  /** @type {Row[]} */
  const folded = [];
  for (let start = 0; start < rows.length;) {
    let end = start;
    while (end < rows.length && isFar(end)) end++;
    if (end - start > 1) {
      const html = `<span class="text">${end - start} unchanged lines</span>`;
      folded.push({ html, label: "⋯", kind: "gap" });
      start = end;
    } else {
      folded.push(rows[start++]);
    }
  }
  return folded;
}
