/** For a button far down a page whose progress or refusal appears at the top. */
export function showPageTop(): void {
  document.querySelector('.page')?.scrollTo({ top: 0 });
}
