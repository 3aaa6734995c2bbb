// Shows the words that mdBook's search marks, in drawings and in shut answers too.

(() => {
  "use strict";

  const main = document.querySelector("main");

  /** Opens the answers and spoilers that hide an element. */
  function reveal(element) {
    for (let part = element; part !== main; part = part.parentElement) {
      if (part.matches("details > :not(summary)")) part.parentElement.open = true;
    }
  }

  /** SVG does not draw a `<mark>`, or the text in it, so a `<tspan>` takes its place. */
  function redraw(mark) {
    const tspan = document.createElementNS("http://www.w3.org/2000/svg", "tspan");
    // mdBook finds its marks by this attribute, and dismisses them when one is clicked.
    tspan.dataset.markjs = "true";
    tspan.addEventListener("click", () => mark.click());
    tspan.append(...mark.childNodes);
    mark.replaceWith(tspan);
  }

  function show(marks) {
    for (const mark of marks) {
      reveal(mark);
      if (mark.closest("svg")) redraw(mark);
    }
  }

  show(main.querySelectorAll("mark"));
  // mdBook marks the words again whenever the reader moves through the page's history.
  new MutationObserver((changes) => {
    const added = new Set(changes.flatMap((change) => [...change.addedNodes]));
    show([...added].filter((node) => node.nodeName === "MARK" && node.isConnected));
  }).observe(main, { childList: true, subtree: true });
})();
