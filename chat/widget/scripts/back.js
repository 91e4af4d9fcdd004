// A panel that fills a phone's screen looks like a page, so it gets an entry in the history for Back to leave.

// The entry holds its address, since some routers copy an entry's state to the next one.
export const isAtPanelEntry = () => history.state?.askaiPanel === location.href;

export function addPanelEntry() {
  // The page's router finds its own state there as before.
  if (!isAtPanelEntry()) history.pushState({ ...history.state, askaiPanel: location.href }, "");
}

export function leavePanelEntry() {
  if (isAtPanelEntry()) history.back();
}

export function onHistoryMove(listener) {
  addEventListener("popstate", listener);
  addEventListener("pageshow", ({ persisted }) => persisted && listener());
}
