// Adds a button that opens the chat. The browser shows the chat only on the sites in PARCELDESK_EMBED_ORIGINS.
(() => {
  const script = document.currentScript;
  const label = script.dataset.label || "Chat with us";
  const corner = "position:fixed;right:16px;z-index:2147483000;box-shadow:0 4px 20px #0004;border:0;";
  const button = document.createElement("button");
  const frame = document.createElement("iframe");
  button.style.cssText = `${corner}bottom:16px;padding:12px 20px;border-radius:24px;background:#0b5cad;color:#fff;font:600 16px system-ui;cursor:pointer`;
  frame.style.cssText = `${corner}bottom:72px;width:min(420px,100vw - 32px);height:min(640px,100vh - 88px);border-radius:12px;background:#f6f8fb`;
  frame.title = label;
  const show = (isOpen) => {
    if (isOpen && !frame.src) frame.src = new URL("./", script.src);
    frame.style.display = isOpen ? "block" : "none";
    button.textContent = isOpen ? "Close chat" : label;
    button.setAttribute("aria-expanded", isOpen);
    button.onclick = () => show(!isOpen);
  };
  show(false);
  const add = () => document.body.append(button, frame);
  document.body ? add() : addEventListener("DOMContentLoaded", add);
})();
