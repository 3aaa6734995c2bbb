// @ts-check
// Starts the page, as the fragment of its URL asks.

/** @type {Sheet[]} */
const sheets = JSON.parse(byId("sheets", HTMLScriptElement).text);
const theme = new Theme();
const spotlight = new Spotlight();
const stagesView = new StagesView(sheets, spotlight);
const diffView = new DiffView(sheets, spotlight);
const views = [stagesView, diffView];

/** @param {StagesView | DiffView} chosen */
function switchTo(chosen) {
  for (const view of views) {
    view.controls.hidden = view !== chosen;
    view.button.setAttribute("aria-pressed", String(view === chosen));
  }
  chosen.show();
}

function followUrl() {
  const settings = new URLSearchParams(location.hash.slice(1));
  const sheetsIn = (/** @type {string} */ setting) =>
    (settings.get(setting)?.split(",") ?? []).flatMap(
      (name) => sheets.find((sheet) => sheet.name === name) ?? [],
    );

  theme.choose(settings.get("theme"));
  stagesView.choose(sheetsIn("stages"));
  const [from, to] = sheetsIn("diff");
  if (to) diffView.choose(from, to);

  spotlight.release();
  if (settings.has("pin") && sheets.length > 0) {
    const onLine = (/** @type {string} */ origin) => origin.startsWith(`${settings.get("pin")}:`);
    spotlight.togglePin(stagesView.paneOf(sheets[0]).ops.find((op) => op.origins.some(onLine)));
  }
  switchTo(to ? diffView : stagesView);
}

for (const view of views) view.button.addEventListener("click", () => switchTo(view));
addEventListener("keydown", (event) => event.key === "Escape" && spotlight.release());
addEventListener("hashchange", followUrl);
followUrl();
