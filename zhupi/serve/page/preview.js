// A page that the server wrote, shown inside this one. Its frame is sandboxed, so no script can run there.
import { element } from "./dom.js";
import { acceptDrops } from "./picker.js";

// Returns the frame, which grows to fit the page. `follow(path)` is called in place of opening a link.
export function preview(html, title, follow) {
  const frame = element("iframe.preview", { title, sandbox: "allow-same-origin allow-modals", srcdoc: html });
  frame.onload = () => {
    const page = frame.contentDocument;
    const fit = () => (frame.style.height = `${Math.ceil(page.documentElement.getBoundingClientRect().height) + 2}px`);
    new ResizeObserver(() => requestAnimationFrame(fit)).observe(frame);
    fit();
    acceptDrops(frame.contentWindow);
    page.addEventListener("click", (event) => {
      const link = event.target.closest("a");
      if (!link) return;
      event.preventDefault();
      follow(decodeURIComponent(link.getAttribute("href")));
    });
  };
  return frame;
}
