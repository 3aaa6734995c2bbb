// @ts-check
// Light or dark: the system decides until the URL, the reader or the embedding page does.

class Theme {
  #system = matchMedia("(prefers-color-scheme: dark)");
  #button = byId("theme", HTMLButtonElement);
  /** @type {"light" | "dark" | undefined} */
  chosen;
  #onChoice;

  /** @param {() => void} onChoice */
  constructor(onChoice) {
    this.#onChoice = onChoice;
    this.#system.addEventListener("change", () => this.#apply());
    this.#button.addEventListener("click", () => this.choose(this.#isDark() ? "light" : "dark"));
    addEventListener("message", (event) => this.choose(event.data?.theme));
    this.#apply();
  }

  /** @param {unknown} name Anything but the name of a theme is ignored. */
  choose(name) {
    if (name !== "light" && name !== "dark") return;
    this.chosen = name;
    this.#apply();
    this.#onChoice();
  }

  #isDark() {
    return this.chosen ? this.chosen === "dark" : this.#system.matches;
  }

  #apply() {
    document.documentElement.dataset.theme = this.#isDark() ? "dark" : "light";
    this.#button.setAttribute("aria-pressed", String(this.#isDark()));
  }
}
