/** Reading what went wrong with a request, for the providers' clients and the HAPI Hub's. */
import { z } from 'zod';

const beforeSending =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|SELF_SIGNED|^UNABLE_TO_VERIFY/;

/** Whether fetch's error code shows that no byte of the request was sent, so that it changed nothing. */
export const wasNeverSent = (code: string): boolean => beforeSending.test(code);

/** How an answer differs from its schema, on one short line. */
export function describeMismatch(error: z.ZodError): string {
  return z.prettifyError(error).replace(/\s+/g, ' ').replace(/^✖ /, '').slice(0, 198);
}
