/** Strings become text nodes, never markup. `false`, `null` and `undefined` add nothing. */
export type Child = Node | string | number | false | null | undefined | readonly Child[];

type Listeners = {
  readonly [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => void;
};
type Attribute = string | number | boolean | undefined;

/** Attributes by their HTML names, listeners as `onclick`, and `style` as CSS properties. */
export type Props = Listeners & {
  readonly style?: Readonly<Record<string, string>>;
  readonly [name: string]: Attribute | object;
};

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  props: Props = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return assemble(document.createElement(tag), props, children);
}

/** A codicon, by its name in VS Code. With a label, screen readers announce it. */
export function icon(name: string, label?: string): HTMLElement {
  const meaning = label ? { role: 'img', 'aria-label': label, title: label } : { 'aria-hidden': 'true' };
  return h('span', { class: `codicon codicon-${name}`, ...meaning });
}

/** Replaces an element's children. Keyboard focus stays on the element with the same `id`. */
export function fill(parent: Element, ...children: Child[]): void {
  const focused = parent.contains(document.activeElement) ? document.activeElement?.id : undefined;
  parent.replaceChildren();
  append(parent, children);
  // Toolkit controls can take focus only once their template is in place.
  if (focused) requestAnimationFrame(() => document.getElementById(focused)?.focus({ preventScroll: true }));
}

export function assemble<T extends HTMLElement>(element: T, props: Props, children: Child[]): T {
  const { style = {}, ...rest } = props;
  // The content security policy refuses `style` attributes but allows this.
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  for (const [name, value] of Object.entries(rest)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), value as EventListener);
    else if (typeof value === 'string' || typeof value === 'number')
      element.setAttribute(name, String(value));
    else if (typeof value === 'boolean' && name.startsWith('aria-'))
      element.setAttribute(name, String(value));
    else if (value === true) element.setAttribute(name, '');
  }
  append(element, children);
  return element;
}

function append(parent: Element, child: Child): void {
  if (child instanceof Node || typeof child === 'string') parent.append(child);
  else if (typeof child === 'number') parent.append(String(child));
  else if (child) for (const each of child) append(parent, each);
}
