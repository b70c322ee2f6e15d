import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { createConnection, type Connection as Driver, type FieldPacket, type SslOptions } from 'mysql2';
import { messageOf } from '../support/errors.js';
import { resultColumn, type RawRow, type ResultColumn } from './columns.js';
import { connectFailure, ConnectionError, connectionLost, statementFailure } from './failures.js';
import type { ConnectionSettings } from './settings.js';

export interface Receiver {
  readonly onColumns?: (columns: readonly ResultColumn[]) => void;
  /** Reading waits while a returned promise is pending. */
  readonly onRow?: (row: RawRow) => void | Promise<void>;
}

export interface Reply {
  readonly columns: readonly ResultColumn[];
  /** Rows returned, or matched by a write. */
  readonly rowCount: number;
}

/** A row by column name, with every value as text. */
export type TextRow = Readonly<Record<string, string | null>>;

/** Gives a receiver that gathers rows into `rows`. */
export function gatherInto(rows: TextRow[]): Receiver {
  let names: string[] = [];
  return {
    onColumns: (columns) => void (names = columns.map(({ name }) => name)),
    onRow: (row) =>
      void rows.push(Object.fromEntries(names.map((name, at) => [name, row[at]?.toString() ?? null]))),
  };
}

/** One wire to a server, with no policy: `Session` adds the guards, limits and budget. */
export class Connection {
  readonly #driver: Driver;
  #closed = false;
  #failCurrent: ((error: Error) => void) | undefined;

  private constructor(
    driver: Driver,
    readonly settings: ConnectionSettings,
  ) {
    this.#driver = driver;
    driver.on('error', () => this.destroy());
  }

  static async open(settings: ConnectionSettings, signal?: AbortSignal): Promise<Connection> {
    const tls = await tlsOptions(settings);
    try {
      const driver = await connect(settings, tls, signal).catch((error: NodeJS.ErrnoException) => {
        const optional = settings.tls === 'preferred' && error.code === 'HANDSHAKE_NO_SSL_SUPPORT';
        if (!optional) throw error;
        return connect(settings, undefined, signal);
      });
      return new Connection(driver, settings);
    } catch (error) {
      signal?.throwIfAborted();
      throw connectFailure(error, settings);
    }
  }

  /** Sends one statement and streams its rows. `onRow` must not throw or reject. */
  send(sql: string, { onColumns, onRow }: Receiver = {}): Promise<Reply> {
    if (this.#closed) return Promise.reject(connectionLost(this.settings));
    return new Promise((resolve, reject) => {
      let columns: ResultColumn[] = [];
      let rowCount = 0;
      this.#failCurrent = reject;
      this.#driver
        .query(sql)
        .on('fields', (fields: FieldPacket[] | undefined) => {
          if (!fields) return;
          columns = fields.map(resultColumn);
          onColumns?.(columns);
        })
        .on('result', (row: unknown) => {
          if (!Array.isArray(row)) return void (rowCount += (row as { affectedRows: number }).affectedRows);
          rowCount++;
          const pending = onRow?.(row as RawRow);
          if (!pending) return;
          this.#driver.pause();
          void pending.then(() => this.#driver.resume());
        })
        .on('error', (error) => {
          const failure = statementFailure(error, this.settings);
          if (failure instanceof ConnectionError) this.destroy();
          reject(failure);
        })
        .on('end', () => resolve({ columns, rowCount }));
    });
  }

  readonly query = async (sql: string): Promise<TextRow[]> => {
    const rows: TextRow[] = [];
    await this.send(sql, gatherInto(rows));
    return rows;
  };

  /** Says goodbye, so that the server does not count an aborted client. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#driver.end();
    // A server that has stopped answering must not keep the process alive.
    socketOf(this.#driver).unref();
  }

  destroy(): void {
    this.#closed = true;
    hangUp(this.#driver);
    this.#failCurrent?.(connectionLost(this.settings));
  }
}

const socketOf = (driver: Driver) => (driver as Driver & { stream: Socket }).stream;

/** The driver's own `destroy` only half-closes, and goes on reading. */
function hangUp(driver: Driver): void {
  driver.destroy();
  socketOf(driver).destroy();
}

async function connect(settings: ConnectionSettings, ssl?: SslOptions, signal?: AbortSignal) {
  const { host, port, socket, user, password, database } = settings;
  const driver = createConnection({
    host,
    port,
    socketPath: socket,
    user,
    password,
    database,
    ssl,
    charset: 'utf8mb4',
    flags: ['-LOCAL_FILES'],
    multipleStatements: false,
    typeCast: false,
    rowsAsArray: true,
    trace: false,
    // Over a network with no TLS, whoever answers could offer their own key and read the password.
    allowPublicKeyRetrieval: staysOnMachine(settings) || settings.tls === 'disabled',
    connectAttributes: { program_name: 'shardwise' },
  });
  try {
    await once(driver, 'connect', { signal });
    return driver;
  } catch (error) {
    driver.on('error', () => undefined);
    hangUp(driver);
    throw error;
  }
}

function staysOnMachine({ socket, host }: ConnectionSettings): boolean {
  return socket !== undefined || ['localhost', '127.0.0.1', '::1'].includes(host);
}

async function tlsOptions(settings: ConnectionSettings): Promise<SslOptions | undefined> {
  const { tls, tls_ca } = settings;
  if (tls === 'disabled' || (tls === 'preferred' && staysOnMachine(settings))) return undefined;
  const ca = tls_ca
    ? await readFile(tls_ca).catch((error: unknown) => {
        throw new ConnectionError(`Cannot read the certificate authority: ${messageOf(error)}`);
      })
    : undefined;
  return { ca, rejectUnauthorized: tls.startsWith('verify'), verifyIdentity: tls === 'verify_identity' };
}
