// A browser drops a selection when the text around it changes, as a running time or a count does at each refresh.

/** The place of `word` in `text` that is nearest to where it was, or nothing. */
function nearest(text, word, offset) {
  const places = [text.lastIndexOf(word, offset), text.indexOf(word, offset)].filter((place) => place >= 0);
  return places.sort((one, other) => Math.abs(one - offset) - Math.abs(other - offset))[0];
}

/** From now on, selects the same words again wherever the changed text still has them. */
export function keepSelection() {
  const selection = getSelection();
  let held = null;
  document.addEventListener('selectionchange', () => {
    const range = selection.isCollapsed ? null : selection.getRangeAt(0);
    const node = range?.startContainer;
    const withinOneText = node?.nodeType === Node.TEXT_NODE && node === range.endContainer;
    held = withinOneText ? { node, offset: range.startOffset, word: range.toString() } : null;
  });
  // This runs before the event that tells of the lost selection.
  new MutationObserver((changes) => {
    if (!held || !changes.some((change) => change.target === held.node)) return;
    const place = nearest(held.node.data, held.word, held.offset);
    if (place !== undefined) selection.setBaseAndExtent(held.node, place, held.node, place + held.word.length);
  }).observe(document.body, { characterData: true, subtree: true });
}
