// An embedded widget never takes the focus by itself. Here it is the whole page.
document.addEventListener("DOMContentLoaded", () => AskAI.open());
