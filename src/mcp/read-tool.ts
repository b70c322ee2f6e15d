import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import manifest from '../../package.json' with { type: 'json' };
import type { ReadTool } from '../analysis/results/remote.js';

/** An MCP server, reached over HTTP or started as a program, and its tool that reads pages. */
interface ReadToolConfig {
  readonly readToolName: string;
  readonly server: { url: string; token?: string } | { command: string; args: string[] };
}

/** The server is contacted at the first read, again after it was lost, and let go when `work` ends. */
export async function withReadTool<T>(
  { readToolName, server }: ReadToolConfig,
  work: (tool: ReadTool) => Promise<T>,
): Promise<T> {
  const client = new Client({ name: manifest.name, version: manifest.version });
  let connected: Promise<void> | undefined;
  client.onclose = () => (connected = undefined);
  const connect = (signal?: AbortSignal) =>
    client.connect(transportTo(server), { signal }).catch(async (error: unknown) => {
      await client.close();
      connected = undefined;
      throw error;
    });
  try {
    return await work({
      readToolName,
      async call(request, signal) {
        await (connected ??= connect(signal));
        // The SDK never takes its listener off a signal, so each call gets one of its own.
        return client.callTool({ name: readToolName, arguments: request }, undefined, {
          signal: signal && AbortSignal.any([signal]),
        });
      },
    });
  } finally {
    await client.close();
  }
}

function transportTo(server: ReadToolConfig['server']) {
  if ('command' in server) return new StdioClientTransport(server);
  const headers = server.token ? { authorization: `Bearer ${server.token}` } : undefined;
  return new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } });
}
