/**
 * What a page hands to the next over a reload, in this tab's session storage. No other tab or origin can read that, but
 * the browser may write it to disk, where an agent could. So it never holds a token, and the rest only between one page
 * and the next.
 */
type Carried = 'ticket' | 'setup-link' | 'drafts';

export const readCarried = (name: Carried): string | undefined => storage()?.getItem(`hallvi-${name}`) ?? undefined;
export const carryOverReload = (name: Carried, text: string): void => storage()?.setItem(`hallvi-${name}`, text);
export const forgetCarried = (name: Carried): void => storage()?.removeItem(`hallvi-${name}`);

/** A browser that blocks site data throws. Its reloads then start afresh. */
function storage(): Storage | null {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
}
