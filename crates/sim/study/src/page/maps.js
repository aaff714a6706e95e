// Lets each map be dragged and zoomed, and shows the note of whatever the pointer is over.
const MAX_ZOOM = 24;
const tip = document.body.appendChild(document.createElement("div"));
tip.className = "tip";
tip.hidden = true;

for (const map of document.querySelectorAll("svg.map")) {
  const view = map.querySelector("svg.view");
  const bar = map.querySelector(".bar");
  const box = view.viewBox.baseVal;
  const whole = { width: box.width, height: box.height };
  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

  // The pointer's position as shares of the map's width and height.
  const shareAt = (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
    return { x: at.x / whole.width, y: at.y / whole.height };
  };
  const pointAt = (share) => ({ x: box.x + share.x * box.width, y: box.y + share.y * box.height });

  // Shows the map at a zoom, with one of its points at a share of the width and height.
  const show = (point, share, wanted) => {
    const zoom = clamp(wanted, 1, MAX_ZOOM);
    const [width, height] = [whole.width / zoom, whole.height / zoom];
    const x = clamp(point.x - share.x * width, 0, whole.width - width);
    const y = clamp(point.y - share.y * height, 0, whole.height - height);
    view.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    map.style.setProperty("--zoom", zoom);
    map.classList.toggle("zoomed", zoom > 1);
    bar.textContent = Number((bar.dataset.metres / zoom).toPrecision(2));
  };
  const zoom = () => whole.width / box.width;
  const zoomBy = (factor, share) => show(pointAt(share), share, zoom() * factor);

  const buttons = document.createElement("div");
  buttons.className = "zoom";
  for (const [text, label, factor] of [["+", "Zoom in", 2], ["−", "Zoom out", 0.5], ["⌂", "Show all", 0]]) {
    const button = buttons.appendChild(document.createElement("button"));
    button.textContent = text;
    button.title = label;
    button.onclick = () => zoomBy(factor, { x: 0.5, y: 0.5 });
  }
  map.before(buttons);

  // The wheel scrolls the page until the map has been clicked or zoomed, or while Ctrl is up.
  let isActive = false;
  let held = null;
  map.addEventListener("wheel", (event) => {
    if (isActive || event.ctrlKey || zoom() > 1) {
      event.preventDefault();
      zoomBy(event.deltaY < 0 ? 1.3 : 1 / 1.3, shareAt(event));
    }
  });
  map.ondblclick = (event) => zoomBy(2, shareAt(event));
  map.onpointerdown = (event) => {
    [isActive, held] = [true, pointAt(shareAt(event))];
    map.setPointerCapture(event.pointerId);
  };
  map.onpointerup = map.onpointercancel = () => (held = null);
  map.onpointerleave = () => ([isActive, tip.hidden] = [false, true]);
  map.onpointermove = (event) => {
    if (held) show(held, shareAt(event), zoom());
    const note = held ? undefined : event.target.dataset.note;
    tip.hidden = note === undefined;
    tip.textContent = note;
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${event.clientY + 14}px`;
  };
}
