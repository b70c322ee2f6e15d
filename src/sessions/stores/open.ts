import type { Skip } from '../opencode/records.js';
import type { Location } from './locate.js';
import type { Store } from './store.js';

/** Each reader is loaded only when its kind of log is met. */
export async function openStores({ kind, path }: Location, skip: Skip, encoding?: string): Promise<Store[]> {
  switch (kind) {
    case 'sqlite':
      return (await import('./sqlite-store.js')).openSqliteStores(path, skip);
    case 'json':
      return [(await import('./json-store.js')).openJsonStore(path, skip)];
    case 'call-log':
      return [await (await import('./call-log-store.js')).openCallLogStore(path, skip)];
    case 'file':
    case 'candidate': {
      const { openFileStore, UnknownFile } = await import('./file-store.js');
      try {
        return [await openFileStore(path, skip, encoding)];
      } catch (error) {
        if (kind === 'file' || !(error instanceof UnknownFile)) throw error;
        skip(path);
        return [];
      }
    }
  }
}
