// @ts-check
// The fragment of the page's URL, which holds the view. `lib.rs` lists its settings.

/**
 * Gives each sheet its name in an address. That is its number, as in `@3`, if its own name would
 * be mistaken for an earlier sheet's or for a list.
 * @param {Omit<Sheet, "id">[]} sheets
 * @returns {Sheet[]}
 */
function withIds(sheets) {
  const names = sheets.map((sheet) => sheet.name);
  return sheets.map((sheet, index) => {
    const isClear = names.indexOf(sheet.name) === index && !/^@|,/.test(sheet.name);
    return { ...sheet, id: isClear ? sheet.name : `@${index}` };
  });
}

/**
 * The sheets that a setting such as `source,affine` names, without those that the page lacks.
 * @param {string | null} setting
 * @param {Sheet[]} sheets
 */
function sheetsIn(setting, sheets) {
  const named = (/** @type {string} */ id) =>
    sheets.find((sheet) => sheet.id === id) ?? sheets.find((sheet) => sheet.name === id) ?? [];
  return setting?.split(",").flatMap(named) ?? [];
}

function readAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

/**
 * Replaces the address, with no new entry in the history, and tells the embedding page.
 * @param {Record<string, string | undefined>} settings
 */
function writeAddress(settings) {
  const encode = (/** @type {string} */ value) =>
    encodeURIComponent(value).replaceAll("%2C", ",").replaceAll("%40", "@");
  const fragment = Object.entries(settings)
    .flatMap(([name, value]) => (value ? `${name}=${encode(value)}` : []))
    .join("&");
  if (fragment === location.hash.slice(1)) return;
  history.replaceState(null, "", new URL(`#${fragment}`, location.href));
  if (parent !== window) parent.postMessage({ fragment }, "*");
}
