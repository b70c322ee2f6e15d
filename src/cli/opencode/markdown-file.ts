import { Document, isMap, parseDocument } from 'yaml';
import type { ManagedFile } from './managed-file.js';

const FRONT_MATTER = /^---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)(.*)$/s;

/** An agent or a skill. Front matter that is not in `fields`, such as `model`, is the user's and stays. */
export function markdownFile(path: string, fields: Record<string, unknown>, body: string): ManagedFile {
  const render = (front: Document) => `---\n${front.toString({ lineWidth: 0 })}---\n${body}\n`;
  const fresh = render(new Document(fields));
  const broken = (problem: string) => ({ status: 'broken', problem, text: fresh, discards: true }) as const;

  return {
    path,
    fresh,
    inspect(text) {
      const [, source, oldBody = ''] = FRONT_MATTER.exec(text.replaceAll('\r\n', '\n')) ?? [];
      if (source === undefined) return broken('it has no front matter between two --- lines');
      const front = parseDocument(source);
      const [error] = front.errors;
      if (error) return broken(`its front matter is not valid YAML: ${error.message.split(' at line')[0]}`);
      if (!isMap(front.contents)) return broken('its front matter is not a list of fields');

      // Order counts among permissions, so values are compared as text.
      const found = front.toJS() as Record<string, unknown>;
      const changed = Object.keys(fields).filter(
        (key) => JSON.stringify(found[key]) !== JSON.stringify(fields[key]),
      );
      for (const key of changed) front.set(key, fields[key]);
      if (oldBody.trim() !== body) changed.push('the text');
      if (changed.length === 0) return undefined;
      return {
        status: 'drifted',
        problem: `${changed.join(', ')} changed`,
        text: render(front),
        discards: true,
      };
    },
  };
}
