// Builds elements. A string always becomes a text node: nothing here, or anywhere else, parses HTML.

const SVG = "http://www.w3.org/2000/svg";
const MARKUP_TAGS = new Set(
  "p br hr em strong s code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td".split(" "),
);

/** h("a.button.quiet", { href, onclick, style: { "--colour": red } }, ...children) */
export function h(selector, attributes, ...children) {
  return build((tag) => document.createElement(tag), selector, attributes, children);
}

export function svg(selector, attributes, ...children) {
  return build((tag) => document.createElementNS(SVG, tag), selector, attributes, children);
}

function build(create, selector, attributes, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  return fill(set(element, attributes), children);
}

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name === "style") for (const each of Object.entries(value)) element.style.setProperty(...each);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

/** Replaces the children. Nested lists are flattened, and null, undefined and false are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** The server's tree for a notice or a report. */
export function fromMarkup(nodes) {
  return nodes.map((node) => {
    if (typeof node === "string") return node;
    const [tag, { dialogue, message }, ...children] = node;
    if (tag === "a") return h("a.quotation", { href: `#/dialogues/${dialogue}?at=${message}` }, children);
    return h(MARKUP_TAGS.has(tag) ? tag : "span", {}, fromMarkup(children));
  });
}

/** The text, with each match of a global pattern passed through `wrap`. */
export function marked(text, pattern, wrap) {
  const parts = [];
  let end = 0;
  for (const match of pattern ? text.matchAll(pattern) : []) {
    parts.push(text.slice(end, match.index), wrap(match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

export function anyOf(words) {
  const longestFirst = [...words].sort((a, b) => b.length - a.length);
  return longestFirst.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
}

export function bar(share, colour) {
  const style = { "--share": Math.max(0, Math.min(share || 0, 1)), ...(colour && { "--colour": colour }) };
  return h("span.bar", { style, "aria-hidden": true });
}
