// Every element is built here. Strings only ever become text nodes, so no name can become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

/** Replace an element's content. Lists are flattened, and `false`, `null` and `undefined` are left out. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** `h("p.quiet", {title: "…"}, "text")` */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), { class: classes.join(" ") || null, ...attributes }, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Draw into `element` at its real width, and again whenever that changes. */
export function sized(element, draw) {
  let drawnAt = 0;
  new ResizeObserver(() => {
    const width = element.clientWidth;
    if (!width || width === drawnAt) return;
    drawnAt = width;
    put(element, draw(width));
  }).observe(element);
  return element;
}
