import type { Facts } from './facts.js';
import type { ValueType } from './types.js';

/** What is known of how a column's text compares. Each answer is false when the DDL does not tell. */
export interface Collation {
  /** One character at a time, so that `=` and LIKE agree. Unicode collations hold that 'ß' = 'ss'. */
  readonly byCharacter: boolean;
  /** A language's own rules may read two letters as one, or put the alphabet in another order. */
  readonly tailored: boolean;
  readonly ignoresCase: boolean;
  readonly binary: boolean;
  /** 'a' sorts before 'a' followed by anything. With padding, a tab after it sorts first. */
  readonly neverPads: boolean;
  /** The index range that the server makes of LIKE 'ab%' leaves out 'ab' followed by an emoji, or by a tab. */
  readonly likeMissesRows: boolean;
}

export function collationOf(facts: Facts, { family, charset, collation }: ValueType): Collation {
  const { engine, features } = facts.context.target;
  // The default of utf8mb4 changed in the release that brought window functions.
  const modern = engine.name === 'mysql' && features.windows && charset === 'utf8mb4';
  const name = family === 'binary' ? 'binary' : (collation ?? (modern ? 'utf8mb4_0900_ai_ci' : undefined));
  if (!name) {
    // Sharded engines differ: some default to a binary collation.
    const ignoresCase = !!charset && ['mysql', 'mariadb', 'spider', 'tdsql'].includes(engine.name);
    return {
      byCharacter: false,
      tailored: false,
      ignoresCase,
      binary: false,
      neverPads: false,
      likeMissesRows: false,
    };
  }
  const binary = /(^binary|_bin)$/.test(name);
  const byCharacter =
    binary || /_general(_nopad)?_c[is]$|^latin1_swedish_ci$|^(gbk|gb2312|gb18030)_chinese_ci$/.test(name);
  const neverPads = /0900|nopad|^binary$/.test(name);
  return {
    byCharacter,
    tailored: !byCharacter && !/^[a-z\d]+_(0900|unicode(_520)?|uca1400)(_nopad)?(_a[is])?_c[is]$/.test(name),
    ignoresCase: name.endsWith('_ci') && !/turkish|_tr_|_lt_|lithuanian|^gb18030_chinese/.test(name),
    binary,
    neverPads,
    likeMissesRows: binary ? !neverPads : !byCharacter && /^utf8mb4_(?!.*(0900|520|1400))/.test(name),
  };
}
