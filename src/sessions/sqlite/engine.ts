import type { Database, PreparedStatement, Sqlite3Static } from '@sqlite.org/sqlite-wasm';
import { memoize } from 'es-toolkit';
import { type RawExports, Row } from './row.js';
import type { FrozenFile, Snapshot } from './snapshot.js';

const VFS_NAME = 'snapshot';

let loading: Promise<Engine> | undefined;

export function loadEngine(): Promise<Engine> {
  return (loading ??= import('@sqlite.org/sqlite-wasm').then(
    async ({ default: initialize }) => new Engine(await initialize()),
  ));
}

/** SQLite, compiled to WebAssembly, over a file layer that reads snapshots and has no way to write. */
export class Engine {
  private readonly openFiles = new Map<number, FrozenFile>();
  /** A database finalizes its statements when it closes. */
  private readonly statements = new WeakMap<Database, (sql: string) => PreparedStatement>();
  private opening: Snapshot | undefined;
  private heapView: Buffer = Buffer.alloc(0);

  constructor(private readonly sqlite: Sqlite3Static) {
    this.installFileLayer();
  }

  open(snapshot: Snapshot): Database {
    this.opening = snapshot;
    // Immutable makes SQLite look for no log. Exclusive makes it index the log in its own memory, not in
    // the shared `-shm` file; the lock that this stands for goes no further than `xLock` below.
    const name = snapshot.wal?.size ? 'file:store' : 'file:store?immutable=1';
    const database = new this.sqlite.oo1.DB(name, 'r', VFS_NAME);
    this.statements.set(
      database,
      memoize((sql: string) => database.prepare(sql)),
    );
    try {
      return database.exec('PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = 100; PRAGMA schema_version');
    } catch (error) {
      database.close();
      throw error;
    } finally {
      this.opening = undefined;
    }
  }

  /** Steps through the raw exports: the library's row objects cost more than the scan itself. */
  each(database: Database, sql: string, values: (string | number)[], visit: (row: Row) => void): void {
    const { SQLITE_ROW, SQLITE_DONE, sqlite3_errmsg, sqlite3_reset } = this.sqlite.capi;
    const raw = this.sqlite.wasm.exports as RawExports;
    const step = raw.sqlite3_step;
    const prepared = this.statements.get(database)!(sql);
    try {
      if (values.length > 0) prepared.bind(values);
      const statement = prepared.pointer!;
      const row = new Row(raw, statement, () => this.heap());
      let code: number;
      while ((code = step(statement)) === SQLITE_ROW) visit(row);
      if (code !== SQLITE_DONE) throw new Error(sqlite3_errmsg(database));
    } finally {
      sqlite3_reset(prepared);
    }
  }

  /** Growing the memory empties every older view of it. */
  private heap(): Buffer {
    if (this.heapView.length === 0) this.heapView = Buffer.from(this.sqlite.wasm.heap8u().buffer);
    return this.heapView;
  }

  private installFileLayer(): void {
    const { capi, wasm, vfs } = this.sqlite;
    const { SQLITE_OK } = capi;
    const io = Object.assign(new capi.sqlite3_io_methods(), { $iVersion: 1 });
    const layer = Object.assign(new capi.sqlite3_vfs(), {
      $iVersion: 1,
      $szOsFile: wasm.ptrSizeof,
      $mxPathname: 64,
    });

    vfs.installVfs({
      io: {
        struct: io,
        methods: {
          xRead: (file, at, length, position) => {
            const found = this.openFiles.get(file)!.read(this.heap(), at, length, Number(position));
            if (found === length) return SQLITE_OK;
            this.heap().fill(0, at + found, at + length);
            return capi.SQLITE_IOERR_SHORT_READ;
          },
          xFileSize: (file, result) => {
            wasm.poke64(result, BigInt(this.openFiles.get(file)!.size));
            return SQLITE_OK;
          },
          xClose: (file) => {
            this.openFiles.delete(file);
            return SQLITE_OK;
          },
          xWrite: () => capi.SQLITE_READONLY,
          xTruncate: () => capi.SQLITE_READONLY,
          xSync: () => SQLITE_OK,
          xLock: () => SQLITE_OK,
          xUnlock: () => SQLITE_OK,
          xFileControl: () => capi.SQLITE_NOTFOUND,
          xDeviceCharacteristics: () => SQLITE_OK,
        },
      },
      vfs: {
        struct: layer,
        name: VFS_NAME,
        methods: {
          xOpen: (_layer, _name, file, flags, outFlags) => {
            const isWal = flags & capi.SQLITE_OPEN_WAL;
            const opened = isWal ? this.opening?.wal : this.opening?.main;
            if (!opened) return capi.SQLITE_CANTOPEN;
            this.openFiles.set(file, opened);
            if (outFlags) wasm.poke32(outFlags, capi.SQLITE_OPEN_READONLY);
            wasm.pokePtr(file, io.pointer);
            return SQLITE_OK;
          },
          xAccess: (_layer, name, _flags, exists) => {
            wasm.poke32(exists, Number(wasm.cstrToJs(name)!.endsWith('-wal')));
            return SQLITE_OK;
          },
          xDelete: () => SQLITE_OK,
          xFullPathname: (_layer, name, room, result) => {
            wasm.cstrncpy(result, name, room);
            return SQLITE_OK;
          },
        },
      },
    });
  }
}
