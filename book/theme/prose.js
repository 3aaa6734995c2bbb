// Keeps each word of inline code on one line. A browser would break `--emit` after a hyphen.

(() => {
  "use strict";

  // A longer word may not fit on a phone, so it is left free to break.
  const LONGEST = 36;

  for (const code of document.querySelectorAll("main :not(pre) > code")) {
    const pieces = code.textContent.split(/( )/).map((text) =>
      /[-?/]/.test(text) && text.length <= LONGEST
        ? Object.assign(document.createElement("span"), { className: "word", textContent: text })
        : text,
    );
    code.replaceChildren(...pieces);
    code.normalize();
  }
})();
