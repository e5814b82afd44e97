// Small elements. Strings become text nodes, so nothing that is stored can turn into markup.

/** An element from "tag.class", its properties and its children. False and null children are left out. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return Object.assign(fill(element, children), properties);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const heading = (title, about, ...tools) =>
  h('div.row', {}, h('h1', {}, title), h('span.muted', {}, about), h('div.row.end', {}, tools));

export const card = (title, ...content) => h('section.card', {}, title && h('h2', {}, title), content);

export const button = (label, onclick, properties) => h('button', { type: 'button', onclick, ...properties }, label);

/** The options are [value, text] pairs. */
export const chooser = (options, properties) =>
  h(
    'select',
    properties,
    options.map(([value, text]) => h('option', { value }, text)),
  );

export const labelled = (text, control) => h('label', {}, text, control);

export const badge = (tone, text) => h(`span.badge.${tone}`, {}, text);

export const empty = (text) => h('p.empty', {}, text);

export const errorBox = (failure) => h('p.error', { role: 'alert' }, failure.message);

/** The failures among the answers of askEach. */
export const failures = (answers) => answers.filter((node) => node.failure).map((node) => errorBox(node.failure));

export const figure = (label, value) => h('div.card.figure', {}, h('span.muted', {}, label), h('strong', {}, value));

export const count = (number) => number.toLocaleString(undefined, { maximumFractionDigits: 1 });

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

/** Fills an element with what `produce` returns, now and then again after each pause, until the signal fires. */
export async function keepFilled(element, seconds, signal, produce) {
  while (!signal.aborted) {
    const content = await produce().catch(errorBox);
    // Someone who is scrolling a table by keyboard, or copying from it, keeps their place.
    const inUse = element.contains(document.activeElement) && document.activeElement.matches(':focus-visible');
    if (!inUse && !(getSelection().type === 'Range' && element.contains(getSelection().anchorNode))) {
      fill(element, content);
    }
    await new Promise((resume) => setTimeout(resume, seconds * 1000));
  }
}
