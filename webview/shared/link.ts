import { type Child, h } from './dom.js';
import './link.css';

/** A button that looks like a link. With an `id` it keeps the focus when the page is drawn again. */
export function link(label: Child, onclick: () => void, id?: string): HTMLElement {
  return h('button', { class: 'link', id, onclick }, label);
}
