// Keeps each word of inline code and of a command on one line. A browser would break `--emit` after a hyphen.

(() => {
  "use strict";

  // A longer word may not fit on a phone, so it is left free to break.
  const LONGEST = 36;

  const piece = (text) =>
    /[-?/]/.test(text) && text.length <= LONGEST
      ? Object.assign(document.createElement("span"), { className: "word", textContent: text })
      : text;

  const selector = "main :is(:not(pre) > code, .command .line, code.language-sh)";
  for (const code of document.querySelectorAll(selector)) {
    for (const node of [...code.childNodes].filter((it) => it instanceof Text)) {
      node.replaceWith(...node.data.split(/(\s)/).map(piece));
    }
    code.normalize();
  }
})();
