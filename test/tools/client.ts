import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished } from 'vitest';
import { CLI, tempHome } from '../support/cli.js';

interface Options {
  readonly home?: string;
  readonly cwd?: string;
  /** Stands for the user, in a client that can ask them. */
  readonly consent?: (question: string) => boolean;
}

/** The official client on the built `shardwise mcp`, until the test ends. */
export async function connectTools(flags: string[] = [], { home = tempHome(), cwd, consent }: Options = {}) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: consent && { elicitation: {} } });
  if (consent) {
    client.setRequestHandler(ElicitRequestSchema, ({ params }) => ({
      action: consent(params.message) ? 'accept' : 'decline',
    }));
  }
  const env = { ...process.env, LANG: 'C.UTF-8', SHARDWISE_HOME: home };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', ...flags], cwd, env }),
  );
  onTestFinished(() => client.close());

  async function call(name: string, input: Record<string, unknown>, options?: RequestOptions) {
    const result = await client.callTool({ name, arguments: input }, undefined, options);
    // eslint-disable-next-line @typescript-eslint/no-explicit-any
    const data: any = result.structuredContent;
    return { text: (result.content as { text: string }[])[0]!.text, data, failed: result.isError === true };
  }
  return { client, call, home };
}
