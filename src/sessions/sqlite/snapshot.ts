import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

const WAL_HEADER_BYTES = 32;
const READ_BEHIND_BYTES = 8 * 1024;
const WINDOW_BYTES = 64 * 1024;
const NEARBY_BYTES = 32 * 1024;

/** A file opened for reading, with the size that it had then. */
export class FrozenFile {
  readonly size: number;
  private readonly descriptor: number;
  private readonly modified: bigint;
  private readonly window = Buffer.allocUnsafe(WINDOW_BYTES);
  private windowStart = 0;
  private windowEnd = 0;
  private lastPosition = -Infinity;

  constructor(path: string) {
    this.descriptor = openSync(path, 'r');
    const { mtimeNs, size } = fstatSync(this.descriptor, { bigint: true });
    this.modified = mtimeNs;
    this.size = Number(size);
  }

  /**
   * Gives the number of bytes that exist.
   * A scan asks for neighbouring pages one by one; reading them together saves most system calls.
   */
  read(target: Uint8Array, at: number, length: number, position: number): number {
    const isScanning = Math.abs(position - this.lastPosition) <= NEARBY_BYTES;
    this.lastPosition = position;
    if (position < this.windowStart || position + length > this.windowEnd) {
      if (!isScanning) return readSync(this.descriptor, target, at, length, position);
      this.windowStart = Math.max(0, position - READ_BEHIND_BYTES);
      this.windowEnd =
        this.windowStart + readSync(this.descriptor, this.window, 0, WINDOW_BYTES, this.windowStart);
    }
    const end = Math.min(position + length, this.windowEnd);
    return this.window.copy(target, at, position - this.windowStart, Math.max(0, end - this.windowStart));
  }

  wasWritten(): boolean {
    return fstatSync(this.descriptor, { bigint: true }).mtimeNs !== this.modified;
  }

  /** The first bytes as they are now. */
  head(length: number): Buffer {
    const bytes = Buffer.alloc(length);
    readSync(this.descriptor, bytes, 0, length, 0);
    return bytes;
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

/**
 * A database and its write-ahead log as of one moment.
 * It takes no lock, so it cannot hold a writer up, and `isIntact` must vouch for whatever was read.
 */
export class Snapshot {
  readonly main: FrozenFile;
  readonly wal: FrozenFile | undefined;
  private readonly walHeader: Buffer | undefined;

  constructor(path: string) {
    // The main file comes first, so that a checkpoint between the two is noticed.
    this.main = new FrozenFile(path);
    this.wal = openIfPresent(`${path}-wal`);
    this.walHeader = this.wal?.size ? this.wal.head(WAL_HEADER_BYTES) : undefined;
  }

  /** New commits only append to the log. A checkpoint or a restart of the log overwrites what we read. */
  isIntact(): boolean {
    return !this.main.wasWritten() && (this.walHeader?.equals(this.wal!.head(WAL_HEADER_BYTES)) ?? true);
  }

  close(): void {
    this.main.close();
    this.wal?.close();
  }
}

function openIfPresent(path: string): FrozenFile | undefined {
  try {
    return new FrozenFile(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
