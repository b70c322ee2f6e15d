import type { Command } from 'commander';
import { addReadToolOptions, type AnalysisOptions, withNamedReadTool } from '../analysis-options.js';
import {
  addConnectionOptions,
  addSandboxOption,
  budgetSecondsFrom,
  connectionFrom,
  type ConnectionOptions,
} from '../connection-options.js';
import { addModelOptions, modelConfigFrom, type ModelOptions } from '../model-options.js';
import { addEngineOption, localeLanguage } from '../options.js';
import { interruption } from '../run.js';

interface Options extends ConnectionOptions, ModelOptions, AnalysisOptions {
  engine?: string;
}

export function define(command: Command): void {
  addEngineOption(command).description(
    'serve the tools to another agent over MCP; they use only the database and model named here',
  );
  addReadToolOptions(addModelOptions(addSandboxOption(addConnectionOptions(command)))).action(
    async (options: Options) => {
      const settings = connectionFrom(options);
      const database = settings && { settings, budgetSeconds: budgetSecondsFrom(options) };
      const model = modelConfigFrom(options);
      const { serveTools } = await import('../../mcp/server.js');
      const setup = {
        folder: process.cwd(),
        language: localeLanguage(),
        engine: options.engine,
        database: () => Promise.resolve(database),
        model: () => Promise.resolve(model),
      };
      await withNamedReadTool(options, (readTool) => serveTools({ ...setup, readTool }, interruption()));
    },
  );
}
