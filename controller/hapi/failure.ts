import { messageOf } from '../contract/refusal.ts';

/** An expected failure, under the code that MCP clients match on. The message names the cause and what to do. */
export class HapiFailure extends Error {
  readonly code: string;
  readonly httpStatus: number | undefined;
  /** A change was sent, and nothing says whether it was made. It must not be sent again. */
  readonly uncertain: boolean;

  constructor(code: string, message: string, more: { httpStatus?: number; uncertain?: boolean } = {}) {
    super(message);
    this.code = code;
    this.httpStatus = more.httpStatus;
    this.uncertain = more.uncertain ?? false;
  }
}

export interface FailureView {
  code: string;
  message: string;
  http_status?: number;
  uncertain?: true;
}

export function failureView(error: unknown): FailureView {
  if (!(error instanceof HapiFailure)) return { code: 'INTERNAL_ERROR', message: messageOf(error) };
  const { code, message, httpStatus, uncertain } = error;
  return { code, message, ...(httpStatus && { http_status: httpStatus }), ...(uncertain && { uncertain }) };
}
