/** A setting that is not secret. */
export interface Variable {
  name: string;
  value: string;
  updatedAt: string;
}
