// Keeping cited text clear of the floating panel.

const GAP = 16;
// A column that has been squeezed to less than this is harder to read than one that the panel has left.
const MIN_COLUMN = 420;

const roomSheet = new CSSStyleSheet();

const mainText = () => document.querySelector("article") ?? document.querySelector("main") ?? document.body;
const topOf = (element) => element.getBoundingClientRect().top;

/** The block that a fragment names, or else the page's main text. */
function citedBlock(fragment) {
  const isNamed = ({ id }) => fragment === new URL(`#${id}`, location).hash;
  let block = fragment && [...document.querySelectorAll("body [id]")].find(isNamed);
  while (block && (!block.clientWidth || !block.textContent.trim())) block = block.parentElement;
  return block || mainText();
}

/** Keeps the reader's place as the text wraps anew, which the browser's scroll anchoring does not. */
function restyle(rules) {
  const blocks = [...mainText().querySelectorAll("h1, h2, h3, h4, h5, h6, p, pre")];
  const place = blocks.find((block) => block.clientHeight && topOf(block) > -1);
  const before = place && topOf(place);
  roomSheet.replaceSync(rules);
  if (!document.adoptedStyleSheets.includes(roomSheet)) document.adoptedStyleSheets.push(roomSheet);
  if (place && topOf(place) !== before) scrollBy({ top: topOf(place) - before, behavior: "instant" });
}

export function giveRoomBack() {
  if (roomSheet.cssRules.length) restyle("");
}

/** Narrows the page if the panel covers the cited text. False if the two do not fit side by side. */
export function makeRoom(panel, fragment) {
  const [block, edge] = [citedBlock(fragment), panel.getBoundingClientRect().left];
  const isClear = () => block.getBoundingClientRect().right <= edge;
  if (isClear()) return true;
  const { width } = block.getBoundingClientRect();
  const room = innerWidth - edge + GAP;
  restyle(`@media screen { html { margin-right: ${room}px !important; width: auto !important } }`);
  return isClear() && block.getBoundingClientRect().width >= Math.min(width, MIN_COLUMN);
}
