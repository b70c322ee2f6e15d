import { unescape } from 'node:querystring';
import * as z from 'zod';
import { UserError } from '../support/errors.js';

/** The values of the `mysql` client's `--ssl-mode`. */
export const TLS_MODES = ['disabled', 'preferred', 'required', 'verify_ca', 'verify_identity'] as const;

export const connectionSettingsSchema = z.object({
  host: z.string().min(1).default('localhost'),
  port: z.number().int().min(1).max(65_535).default(3306),
  /** A Unix socket or a named pipe, used in place of host and port. */
  socket: z.string().min(1).optional(),
  user: z.string().min(1),
  password: z.string().optional(),
  database: z.string().min(1).optional(),
  tls: z.enum(TLS_MODES).default('preferred'),
  /** The path of the certificate authority's PEM file. */
  tls_ca: z.string().min(1).optional(),
  /** The user allows trial indexes and rolled-back writes here. A URL cannot set this. */
  sandbox: z.boolean().default(false),
});
export type ConnectionSettings = z.infer<typeof connectionSettingsSchema>;

const URL_FORM = 'mysql://USER:PASSWORD@HOST:PORT/DATABASE';

const PARAMETERS: Readonly<Record<string, keyof ConnectionSettings>> = {
  socket: 'socket',
  socketpath: 'socket',
  sslmode: 'tls',
  sslca: 'tls_ca',
  user: 'user',
  password: 'password',
};

/** What drivers take in a URL that concerns only them. */
const DRIVERS_OWN =
  /^(charset|(character)?encoding|useunicode|(server|connection)?timezone|pool\w*|\w*timeout|connectionlimit|(auto)?reconnect|parsetime|loc|allowpublickeyretrieval|allowmultiqueries|zerodatetimebehavior|rewritebatchedstatements|\w*prepstmt\w*)$/;

/**
 * Reads a connection URL, also as JDBC, SQLAlchemy and Rails spell it. No message
 * repeats any of it, since a mistyped URL may hold the password anywhere.
 */
export function parseConnectionUrl(text: string): ConnectionSettings {
  // The account ends at the last `@`, so a password may hold `/`, `#`, `?` or `@` unescaped.
  const [, account = '', address] =
    /^(?:jdbc:)?(?:mysql2?|mariadb)(?:\+\w+)?:\/\/(?:(.*)@)?([^@]*)$/is.exec(text.trim()) ?? [];
  const url = address === undefined ? null : URL.parse(`mysql://${address}`);
  if (!url) throw new UserError(`The database URL is not of the form ${URL_FORM}.`);

  const [user, ...password] = account.split(':');
  const fields: Record<string, unknown> = {
    host: unescape(url.hostname).replace(/^\[(.*)\]$/, '$1') || undefined,
    port: url.port ? Number(url.port) : undefined,
    user: unescape(user ?? ''),
    password: password.length > 0 ? unescape(password.join(':')) : undefined,
    database: unescape(url.pathname.slice(1)) || undefined,
  };
  let needsTls = false;
  for (const [name, value] of url.searchParams) {
    const key = name.toLowerCase().replace(/[-_]/g, '');
    needsTls ||= key === 'usessl' && value.toLowerCase() !== 'false';
    if (key === 'usessl' || DRIVERS_OWN.test(key)) continue;
    const field = PARAMETERS[key];
    if (!field) {
      throw new UserError(
        'The database URL takes only the parameters socket, ssl-mode, ssl-ca, user and password.',
      );
    }
    fields[field] = field === 'tls' ? value.toLowerCase().replace('-', '_') : value;
  }
  if (fields.tls_ca) fields.tls ??= 'verify_ca';
  if (needsTls) fields.tls ??= 'required';

  const { data, error } = connectionSettingsSchema.safeParse(fields);
  if (data) return data;
  const field = String(error.issues[0]?.path[0]);
  const help = field === 'tls' ? `ssl-mode is one of ${TLS_MODES.join(', ')}` : `The form is ${URL_FORM}`;
  throw new UserError(`The database URL has no valid ${field}. ${help}.`);
}

/** Where the server is: `host:port` or the socket's path. */
export function addressOf({ host, port, socket }: ConnectionSettings): string {
  return socket ?? `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** `user@host:port/database`, safe to show and to store. */
export function describeConnection(settings: ConnectionSettings): string {
  return `${settings.user}@${addressOf(settings)}${settings.database ? `/${settings.database}` : ''}`;
}
