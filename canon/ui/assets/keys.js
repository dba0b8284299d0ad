// Streamlit fires a button's shortcut again and again while its key is held, and also under an open dialog.
// This listener runs before Streamlit's, and lets through only single presses that are meant for the page.
if (!window.canonGuardsKeys) {
  window.canonGuardsKeys = true;
  window.addEventListener("keydown", (event) => {
    const target = event.composedPath()[0];
    if (target.isContentEditable || target.matches?.("input, textarea, select")) return;
    const isLetter = /^[\p{L}\p{N}]$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
    const isCovered = [...document.querySelectorAll("[role=dialog]")].some((dialog) => dialog.getClientRects().length);
    if (isLetter && (event.repeat || isCovered)) event.stopImmediatePropagation();
    if (event.key === "Enter" && event.repeat && target.matches?.("button")) {
      event.stopImmediatePropagation();
      event.preventDefault();
    }
  }, { capture: true });
}
