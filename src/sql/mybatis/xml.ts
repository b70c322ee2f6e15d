import { Parser } from 'htmlparser2';
import { UserError } from '../../support/errors.js';

/** Decoded characters, and where they stand in the file. Each entity is a run of its own. */
export interface Run {
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly cdata?: boolean;
}

export interface Element {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly start: number;
  readonly children: (Element | Run)[];
}

const DEEPEST_TAGS = 100;
const CDATA_OPEN = '<![CDATA[';

export function isElement(node: Element | Run): node is Element {
  return 'name' in node;
}

/** The top-level elements. A file being typed may be broken, and is read as far as it makes sense. */
export function readXml(source: string): Element[] {
  const open: Element[] = [{ name: '', attributes: {}, start: 0, children: [] }];
  let cdata = false;
  const parser: Parser = new Parser(
    {
      onopentag(name, attributes) {
        if (open.length > DEEPEST_TAGS)
          throw new UserError(`The XML nests more than ${DEEPEST_TAGS} tags deep.`);
        const element = { name, attributes, start: parser.startIndex, children: [] };
        open.at(-1)!.children.push(element);
        open.push(element);
      },
      onclosetag: () => void (open.length > 1 && open.pop()),
      oncdatastart: () => void (cdata = true),
      oncdataend: () => void (cdata = false),
      ontext(text) {
        // A section that never closes is reported as if it had.
        if (cdata && !source.startsWith(']]>', parser.endIndex - 2)) return;
        const start = parser.startIndex + (cdata ? CDATA_OPEN.length : 0);
        open
          .at(-1)!
          .children.push({ text, start, end: cdata ? start + text.length : parser.endIndex + 1, cdata });
      },
    },
    { xmlMode: true },
  );
  parser.end(source);
  return open[0]!.children.filter(isElement);
}
