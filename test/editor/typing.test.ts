import { expect, test } from 'vitest';
import { SHOP_SCHEMA } from '../support/shop.js';
import { runInHost } from './in-host.js';

const WHERE = "FROM orders WHERE DATE(created_at) = '2024-06-15'";

test(
  'diagnostics, quick fixes and lenses, through the API of a real extension host',
  { timeout: 300_000 },
  async () => {
    const files = {
      'schema.sql': SHOP_SCHEMA,
      'query.sql': `SELECT id /* kept */\r\n${WHERE};\r\n`,
      'mapper.xml': `<mapper namespace="Orders">
      <select id="byDay">SELECT id ${WHERE} AND customer_id = #{customer}</select>
      <select id="search">SELECT id FROM orders <where><if test="no != null">order_no = #{no}</if></where></select>
    </mapper>`,
      'pom.xml': '<project><select>SELECT 1</select></project>',
      'huge.sql': 'SELECT 1;\n'.repeat(200_001),
    };
    await expect(
      runInHost(new URL('typing.in-host.ts', import.meta.url), { files }),
    ).resolves.toBeUndefined();
  },
);
