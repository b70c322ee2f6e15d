import { withSession } from '../../database/session.js';
import type { ConnectionSettings } from '../../database/settings.js';
import { engineNamed, ENGINES } from '../../engines/registry.js';
import type { Job } from '../worker/job.js';

/** Connects, and gives the server's name and version. */
export function identify(
  { settings, engine }: { settings: ConnectionSettings; engine?: string },
  { signal }: Job,
) {
  return withSession(settings, { signal, engine: engine ? engineNamed(engine) : undefined }, (session) => {
    const { target } = session.environment;
    return Promise.resolve(`${target.engine.title} ${target.version ?? ''}`.trim());
  });
}

export function engines() {
  return ENGINES.map(({ name, title }) => ({ name, title })).sort((a, b) => a.title.localeCompare(b.title));
}
