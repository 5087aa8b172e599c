/** The program's text, with the files that it names put in their places by build/remote.ts. */
declare module '*.sh' {
  const program: string;
  export default program;
}
