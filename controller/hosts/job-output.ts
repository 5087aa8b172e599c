import { StringDecoder } from 'node:string_decoder';
import { keptOutputBytes } from './job-scripts.ts';

/** What a job or a call has printed. At an end that is not the real one, part of a secret may be showing. */
export interface Output {
  text: string;
  /** What came before was dropped. */
  cut: boolean;
  /** It may end anywhere: more is coming, or the rest was lost. */
  unfinished?: boolean;
}

/** The end of a job's output. */
export interface OutputTail {
  /** The position in the whole output of the next byte expected. */
  offset(): number;
  /** The bytes that follow start at this position. Output that was skipped is gone, and so is what came before it. */
  seek(position: number): void;
  append(bytes: Buffer): void;
  /** Says that the output has reached its real end. */
  finish(): void;
  read(): Output;
}

export function createOutputTail(): OutputTail {
  let chunks: Buffer[] = [];
  let length = 0;
  let offset = 0;
  let unfinished = true;

  return {
    offset: () => offset,
    seek(position) {
      if (position === offset) return;
      chunks = [];
      length = 0;
      offset = position;
    },
    append(bytes) {
      chunks.push(bytes);
      length += bytes.length;
      offset += bytes.length;
      while (chunks[0] && length - chunks[0].length >= keptOutputBytes) length -= chunks.shift()?.length ?? 0;
    },
    finish() {
      unfinished = false;
    },
    read() {
      // Half a character is left out, or redaction would not know the start of a secret that goes on with it.
      const text = new StringDecoder().write(Buffer.concat(chunks));
      return { text: text.replaceAll('\0', '\uFFFD'), cut: offset > length, unfinished };
    },
  };
}
