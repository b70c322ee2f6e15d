export const SOURCE_EXTENSION =
  'go|[ch]|cc|hh|[ch]pp|[ch]xx|ic|inl|inc|java|kt|scala|rs|[cm]?[jt]s|[jt]sx|py|y|yy|proto|dat|toml';
const SOURCE = new RegExp(`\\.(${SOURCE_EXTENSION})$`);
const TEST_FOLDER =
  /(^|\/)(([^/]*[-_])?(tests?|testing)([-_][^/]*)?|test(data|utils?|kit|suite|lib|setup)|(unit|integration|engine|g)tests?|mocks?)\//i;
const TEST_FILE =
  /(^|[/_.-])(tests?|testutils?|unittest)([_.-][^/]*)$|(\.spec|-t|[a-z0-9]Tests?)\.\w+$|(^|\/)Test[A-Z][^/]*$/;
const PERIPHERAL =
  /(^|[/_.-])(examples?|(micro)?bench(es|marks?)?|tools?|stress|fuzz|mock\w*|docs?|contrib|grafana|vendor|third[-_]?party|node_modules|generated|gen|pb)[/_.-]/i;

/** Source that ships: no tests, and no name that could not be cited on one line. */
export function isProductSource(path: string): boolean {
  return SOURCE.test(path) && !TEST_FOLDER.test(path) && !TEST_FILE.test(path) && !/\p{Cc}/u.test(path);
}

/** Code that mentions the server's names without being the server. */
export function isPeripheral(path: string): boolean {
  return PERIPHERAL.test(path);
}

/** Rust keeps tests inside source files. Their lines are emptied, so the others keep their numbers. */
export function withoutInlineTests(path: string, text: string): string {
  if (!path.endsWith('.rs')) return text;
  const testItem =
    /^( *)#\[(?:cfg\(test\)|(?:tokio::)?test)\]\r?\n(?:\1#.*\r?\n)*\1\w.*\{\r?\n(?:.*\r?\n)*?\1\}/gm;
  return text.replace(testItem, (item) => item.replace(/[^\n]+/g, ''));
}
