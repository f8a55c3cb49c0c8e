// Starts the page.
import { byId } from "./dom.js";
import { startEssays } from "./essays.js";
import { startExplain } from "./explain.js";
import { applyLabels, switchLanguage } from "./language.js";
import { acceptDrops } from "./picker.js";
import { startReading } from "./reading.js";
import { clearAll, keepFields } from "./store.js";
import { startTabs } from "./tabs.js";
import { startWriting } from "./writing.js";

keepFields();
startTabs();
startWriting();
startEssays();
startReading();
startExplain();
acceptDrops(window);
applyLabels();

byId("language").onclick = switchLanguage;
byId("forget").onclick = () => byId("forgetting").showModal();
byId("forget-all").onclick = clearAll;
for (const dialog of document.querySelectorAll("dialog")) {
  // The dialog's content fills it, so only a press on the backdrop reaches the dialog itself.
  // That must not throw away what was typed, and a press on its scroll bar is none.
  dialog.onpointerdown = ({ target, offsetX }) => {
    const isOnScrollBar = dialog.clientWidth <= offsetX && offsetX <= dialog.offsetWidth;
    if (target === dialog && !isOnScrollBar && !dialog.matches(".typed")) dialog.close();
  };
  dialog.querySelector(".close").onclick = () => dialog.close();
}
