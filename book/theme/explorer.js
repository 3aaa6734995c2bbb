// Loads each stage explorer, keeps it in the book's theme, and links to the view that it shows.

(() => {
  "use strict";

  const html = document.documentElement;
  const theme = () => (html.matches(".navy, .coal, .ayu") ? "dark" : "light");

  for (const frame of document.querySelectorAll(".explorer iframe")) {
    const { page, stages } = frame.dataset;
    // mdBook defines `path_to_root` on every page.
    frame.src = `${path_to_root}${page}#stages=${stages}&theme=${theme()}`;

    const link = Object.assign(document.createElement("a"), {
      className: "enlarge",
      href: frame.src,
      target: "_blank",
      textContent: "Open in a new tab",
    });
    frame.parentElement.after(link);
    addEventListener("message", ({ source, data }) => {
      if (source === frame.contentWindow) link.hash = data.fragment;
    });

    const followTheme = () => frame.contentWindow.postMessage({ theme: theme() }, "*");
    new MutationObserver(followTheme).observe(html, { attributeFilter: ["class"] });
    frame.addEventListener("load", followTheme);
  }
})();
