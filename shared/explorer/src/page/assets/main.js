// @ts-check
// Starts the page, and keeps its view and its address in step.

const sheets = withIds(JSON.parse(byId("sheets", HTMLScriptElement).text));
const theme = new Theme(recordView);
const spotlight = new Spotlight(recordView);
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

/** Writes the view to the address, once the change that is under way is complete. */
function recordView() {
  queueMicrotask(() =>
    writeAddress({
      ...stagesView.settings(),
      ...(diffView.controls.hidden ? {} : diffView.settings()),
      pin: spotlight.pinnedOp()?.place,
      theme: theme.chosen,
    }),
  );
}

function followAddress() {
  const settings = readAddress();
  theme.choose(settings.get("theme"));
  stagesView.follow(settings);
  const asksForDiff = diffView.follow(settings);
  spotlight.release();
  spotlight.togglePin(opToPin(settings.get("pin") ?? ""));
  switchTo(asksForDiff ? diffView : stagesView);
}

/** @param {string} pin An op's place, or the number of a line of the source. */
function opToPin(pin) {
  const isPlace = pin.includes(",");
  const [sheet] = isPlace ? sheetsIn(pin.split(",")[0], sheets) : sheets;
  if (!pin || !sheet) return undefined;
  const pane = stagesView.paneOf(sheet);
  if (isPlace) return pane.opIn(pin);
  return pane.ops.find((op) => op.origins.some((origin) => origin.startsWith(`${pin}:`)));
}

for (const view of views) view.button.addEventListener("click", () => switchTo(view));
addEventListener("keydown", (event) => event.key === "Escape" && spotlight.release());
addEventListener("hashchange", followAddress);
followAddress();
