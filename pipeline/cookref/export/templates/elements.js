// Children that are strings become text, never markup.
function element(tag, className, ...children) {
  const own = Object.assign(document.createElement(tag), { className });
  own.append(...children);
  return own;
}

function shape(tag, attributes) {
  const own = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) own.setAttribute(name, value);
  return own;
}

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const all = (parent, selector) => [...parent.querySelectorAll(selector)];
const scrolling = matchMedia("(prefers-reduced-motion: reduce)").matches ? "instant" : "smooth";
