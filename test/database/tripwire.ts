import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

const COM_QUERY = 3;
const WRITE = /^(CREATE INDEX|DROP INDEX|ALTER|UPDATE|DELETE|SELECT spider_direct_sql\(.*?\bINDEX\b)/;

/** A loopback relay to a test server that lists the different writes it passes, and can cut the line at one. */
export async function startTripwire(serverUrl: string) {
  const { hostname, port } = new URL(serverUrl);
  const wire = {
    url: '',
    writes: new Set<string>(),
    /** Called for each new write once it is on its way to the server. `cut` hangs up before any answer. */
    onWrite: undefined as ((position: number, cut: () => void) => void) | undefined,
    /** While set, new connections are refused. */
    down: false,
  };
  const sockets = new Set<Socket>();
  const relay = createServer({ noDelay: true }, (client) => {
    if (wire.down) return void client.destroy();
    const server = connect({ host: hostname, port: Number(port), noDelay: true });
    for (const socket of [client, server]) sockets.add(socket.on('error', () => undefined));
    client.on('close', () => server.resume().end());
    server.on('data', (bytes) => client.write(bytes)).on('close', () => client.destroy());
    client.on('data', (bytes: Buffer) => {
      server.write(bytes);
      const sql = bytes[4] === COM_QUERY ? bytes.toString().replace(/^[^]*?\*\/ /, '') : '';
      if (!WRITE.test(sql) || wire.writes.has(sql)) return;
      wire.writes.add(sql);
      wire.onWrite?.(wire.writes.size - 1, () => client.destroy());
    });
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  });
  wire.url = Object.assign(new URL(serverUrl), { port: (relay.address() as AddressInfo).port }).href;
  return wire;
}
