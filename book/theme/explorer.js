// Loads each stage explorer from its frame's `data-page`, and keeps it in the book's theme.

(() => {
  "use strict";

  const html = document.documentElement;
  const theme = () => (html.matches(".navy, .coal, .ayu") ? "dark" : "light");

  for (const frame of document.querySelectorAll(".explorer iframe")) {
    // Unlike `srcdoc`, a blob's URL takes a fragment, and can be opened in a tab of its own.
    const page = URL.createObjectURL(new Blob([frame.dataset.page], { type: "text/html" }));
    const url = () => `${page}#stages=${frame.dataset.stages}&theme=${theme()}`;

    const link = Object.assign(document.createElement("a"), {
      className: "enlarge",
      target: "_blank",
      textContent: "Open in a new tab",
    });
    frame.parentElement.after(link);

    const followTheme = () => {
      link.href = url();
      frame.contentWindow.postMessage({ theme: theme() }, "*");
    };
    new MutationObserver(followTheme).observe(html, { attributeFilter: ["class"] });
    frame.addEventListener("load", followTheme);
    frame.src = url();
  }
})();
