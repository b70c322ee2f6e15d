import { once } from 'node:events';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from '@modelcontextprotocol/sdk/types.js';
import { attempt } from 'es-toolkit';
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../support/errors.js';
import { toolNamed, TOOLS } from '../tools/all.js';
import { inputSchemaOf, textOf, type ToolAnswer, type ToolContext } from '../tools/tool.js';

/** Clients give up on a call that stays silent, commonly after a minute, and one query may take longer. */
const HEARTBEAT_MS = 10_000;
const CONFIRM_TIMEOUT_MS = 600_000;

type Setup = Omit<ToolContext, 'signal' | 'progress' | 'confirm'>;

/** Serves the tools on standard input and output. When the client leaves, running calls are cancelled and clean up. */
export async function serveTools(setup: Setup, stop: AbortSignal): Promise<void> {
  // The SDK's high-level server would validate and describe each input a second time, in its own way.
  const server = new Server(
    { name: manifest.name, version: manifest.version },
    { capabilities: { tools: {} } },
  );
  const running = new Set<Promise<unknown>>();

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: TOOLS.map((tool) => ({
      name: tool.name,
      title: tool.title,
      description: tool.description,
      inputSchema: inputSchemaOf(tool),
      annotations: { readOnlyHint: tool.local, destructiveHint: false },
    })),
  }));

  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal, sendNotification }) => {
    const [unknown, tool] = attempt(() => toolNamed(params.name));
    if (!tool) throw new McpError(ErrorCode.InvalidParams, messageOf(unknown));
    const progressToken = params._meta?.progressToken;
    let [count, latest] = [0, tool.title];
    const progress = (message = latest) => {
      latest = message;
      if (progressToken === undefined) return;
      const update = { progressToken, progress: ++count, message };
      sendNotification({ method: 'notifications/progress', params: update }).catch(() => {});
    };
    const heartbeat = setInterval(progress, HEARTBEAT_MS);
    const confirm = (question: string) => askUser(server, question, signal);
    const call: Promise<CallToolResult> = tool
      .call(params.arguments ?? {}, { ...setup, signal, progress, confirm })
      .then(resultOf, failureOf)
      .finally(() => {
        clearInterval(heartbeat);
        running.delete(call);
      });
    running.add(call);
    return call;
  });

  await server.connect(new StdioServerTransport());
  await Promise.race([once(process.stdin, 'end'), once(process.stdout, 'error'), once(stop, 'abort')]);
  await server.close();
  await Promise.all(running);
}

async function askUser(server: Server, message: string, signal: AbortSignal): Promise<boolean | undefined> {
  if (!server.getClientCapabilities()?.elicitation?.form) return undefined;
  const { action } = await server.elicitInput(
    { message, requestedSchema: { type: 'object', properties: {} } },
    { signal, timeout: CONFIRM_TIMEOUT_MS },
  );
  return action === 'accept';
}

/** Some clients show their model only the text, and others only the structured content. */
function resultOf(answer: ToolAnswer): CallToolResult {
  const { text, artifact, data } = answer;
  return {
    content: [{ type: 'text', text: textOf(answer) }],
    structuredContent: artifact ? { summary: text, artifact_path: artifact, ...data } : { ...data },
  };
}

function failureOf(error: unknown): CallToolResult {
  return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
}
