/**
 * The only importer of the toolkit, which is no longer maintained: replacing it means rewriting this file.
 * Its badge, tag and progress ring carry inline styles that the content security policy refuses.
 */
import {
  type Checkbox,
  type Panels,
  provideVSCodeDesignSystem,
  type TextField,
  vsCodeButton,
  vsCodeCheckbox,
  vsCodePanels,
  vsCodePanelTab,
  vsCodePanelView,
  vsCodeTextField,
} from '@vscode/webview-ui-toolkit';
import { assemble, type Child, h, icon, type Props } from './dom.js';

provideVSCodeDesignSystem().register(
  vsCodeButton(),
  vsCodeCheckbox(),
  vsCodePanels(),
  vsCodePanelTab(),
  vsCodePanelView(),
  vsCodeTextField(),
);

function control<T extends HTMLElement>(tag: string, props: Props, ...children: Child[]): T {
  return assemble(document.createElement(`vscode-${tag}`) as T, props, children);
}

interface ButtonOptions {
  readonly id?: string;
  readonly icon?: string;
  /** With `icon`, only the icon shows and the label becomes its tooltip. */
  readonly appearance?: 'primary' | 'secondary' | 'icon';
  readonly disabled?: boolean;
  readonly title?: string;
}

export function button(label: string, onclick: () => void, options: ButtonOptions = {}): HTMLElement {
  const { icon: iconName, appearance = 'secondary', ...rest } = options;
  const glyph = iconName === undefined ? undefined : icon(iconName);
  const props = { appearance, ...rest, onclick: () => !options.disabled && onclick() };
  if (appearance === 'icon') return control('button', { title: label, 'aria-label': label, ...props }, glyph);
  glyph?.setAttribute('slot', 'start');
  return control('button', props, glyph, label);
}

export function textField(props: Props, onInput: (value: string) => void, label?: string): HTMLElement {
  const field: TextField = control('text-field', { ...props, oninput: () => onInput(field.value) }, label);
  return field;
}

export function checkbox(label: string, props: Props, onChange: (checked: boolean) => void): HTMLElement {
  const box = control<Checkbox>('checkbox', props, label);
  box.addEventListener('change', () => onChange(box.checked));
  return box;
}

interface Tab {
  readonly id: string;
  readonly label: Child;
  readonly content: Child;
}

/** A tab strip with arrow-key navigation. */
export function tabs(list: readonly Tab[], active: string, onChange: (id: string) => void): HTMLElement {
  const shown = list.some(({ id }) => id === active) ? active : list[0]?.id;
  const panels: Panels = control(
    'panels',
    {
      activeid: `tab-${shown}`,
      onchange: (event) => event.target === panels && onChange(panels.activeid.replace(/^tab-/, '')),
    },
    list.map(({ id, label }) => control('panel-tab', { id: `tab-${id}` }, label)),
    list.map(({ id, content }) =>
      control('panel-view', { id: `view-${id}` }, h('div', { class: 'tab-content' }, content)),
    ),
  );
  // The theme hides it, and its animation lays the page out again.
  panels.activeindicator = false;
  return panels;
}

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'neutral';

export function badge(label: Child, tone: Tone = 'neutral'): HTMLElement {
  return h('span', { class: `badge ${tone}` }, label);
}

export function spinner(): HTMLElement {
  return icon('loading codicon-modifier-spin');
}
