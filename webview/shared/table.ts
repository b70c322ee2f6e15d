import { type Child, h } from './dom.js';

export const heading = (label: Child, kind?: string) => h('th', { scope: 'col', class: kind }, label);
export const numberHeading = (label: Child) => heading(label, 'number');
export const numberCell = (value: Child) => h('td', { class: 'number' }, value);

/** A table that scrolls sideways in a narrow panel. */
export function table(headings: Child, rows: Child): HTMLElement {
  return h(
    'div',
    { class: 'scroll' },
    h('table', {}, h('thead', {}, h('tr', {}, headings)), h('tbody', {}, rows)),
  );
}
