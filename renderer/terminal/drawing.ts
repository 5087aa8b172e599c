import type { Terminal } from '@xterm/xterm';
import { coalesced } from './coalesced.ts';

/** xterm.js lets a key press in only between two writes. */
const pieceBytes = 32_000;
/** About as much as the scrollback holds, so what is skipped would have scrolled out of it. */
const keptBytes = 400_000;
const hurryMs = 5_000;
/** Ends an escape sequence whose own end was skipped. */
const cancel = 0x18;

/**
 * Draws a shell's output until it ends. Nothing more is read until the last has been drawn, which slows a flood at its
 * source. By then megabytes wait in ssh, the sockets and the browser, so after Ctrl-C only the end of those is drawn.
 */
export async function drawOutput(output: ReadableStream<Uint8Array>, terminal: Terminal): Promise<void> {
  let undrawn = new Uint8Array();
  let hurryUntil = 0;
  const hurries = () => performance.now() < hurryUntil;
  const keys = terminal.onData((text) => {
    if (text === '\x03') hurryUntil = performance.now() + hurryMs;
  });

  const written = (bytes: Uint8Array) => new Promise<void>((resolve) => terminal.write(bytes, resolve));
  const draw = coalesced(async () => {
    while (undrawn.length > 0) {
      const piece = undrawn.slice(0, pieceBytes);
      undrawn = undrawn.subarray(pieceBytes);
      await written(piece);
    }
  });

  async function write(bytes: Uint8Array): Promise<void> {
    const joined = new Uint8Array(undrawn.length + bytes.length);
    joined.set(undrawn);
    joined.set(bytes, undrawn.length);
    undrawn = hurries() && joined.length > keptBytes ? joined.subarray(-keptBytes).fill(cancel, 0, 1) : joined;
    draw();
    while (undrawn.length > 0 && !hurries()) await written(new Uint8Array());
  }
  await output.pipeTo(new WritableStream({ write })).catch(() => {});
  keys.dispose();
}
