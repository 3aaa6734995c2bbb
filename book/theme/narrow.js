// Drawings and tables that are wider than the page. A drawing shrinks, with a button that enlarges
// it. A table or an enlarged drawing scrolls, and says so.

(() => {
  "use strict";

  /** A drawing that shrinks below this share of its width is hard to read. */
  const LEGIBLE = 0.85;

  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const scrolls = (box) => box.scrollWidth > box.clientWidth;
  const hasRoom = (drawing) =>
    drawing.clientWidth >= drawing.firstElementChild.viewBox.baseVal.width * LEGIBLE;

  /**
   * Measures a box whenever it or what it holds changes size. The update waits for the next frame,
   * so that the page is not laid out anew for each box.
   */
  function watch(box, measure, update) {
    const observer = new ResizeObserver(() => {
      const measured = measure(box);
      requestAnimationFrame(() => update(measured));
    });
    observer.observe(box);
    observer.observe(box.firstElementChild);
  }

  /** mdBook turns the page on these keys. */
  function keepArrows(event) {
    if (event.key === "ArrowLeft" || event.key === "ArrowRight") event.stopPropagation();
  }

  function addButton(drawing) {
    const button = make("button", { className: "zoom", textContent: "Enlarge", hidden: true });
    drawing.after(button);
    button.addEventListener("click", () => {
      button.textContent = drawing.classList.toggle("enlarged") ? "Fit to page" : "Enlarge";
      drawing.focus({ preventScroll: true });
    });
    watch(drawing, hasRoom, (isLegible) => {
      button.hidden = isLegible && !drawing.matches(".enlarged");
    });
    drawing.parentElement.addEventListener("keydown", keepArrows);
  }

  function addHint(box) {
    const textContent = "← Scroll sideways for the rest →";
    const hint = make("div", { className: "scroll-hint", textContent, hidden: true });
    box.before(hint);
    watch(box, scrolls, (isCutOff) => {
      hint.hidden = !isCutOff;
      // A click gives any box the focus, but Tab stops only at one that scrolls.
      box.tabIndex = isCutOff ? 0 : -1;
    });
    box.addEventListener("keydown", (event) => scrolls(box) && keepArrows(event));
    // mdBook opens its sidebar on a swipe.
    box.addEventListener("touchstart", (event) => scrolls(box) && event.stopPropagation(), {
      passive: true,
    });
  }

  document.querySelectorAll(".drawing").forEach(addButton);
  document.querySelectorAll(".drawing, .table-wrapper").forEach(addHint);
})();
