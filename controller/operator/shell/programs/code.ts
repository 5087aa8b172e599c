/** Code in other languages. It is never shown to only read, and is searched for the calls that delete. */
import { type Effect, type Invocation, literal, type Programs, type Rule, type Text } from '../invocation.ts';
import { leadingOptionsOf } from '../options.ts';
import { writeTo } from '../paths.ts';
import { sqlEffect } from './sql.ts';

const deletesFiles =
  /\b(?:rmtree|remove_tree|rm_rf?|rm_f|rmSync|rmdirSync|unlink(?:Sync)?|removeSync|emptyDir(?:Sync)?|truncateSync|remove_(?:dir|entry)|deleteDirectory|(?:os|Deno)\.(?:remove|removedirs|truncate)|File(?:Utils)?\.(?:delete|rm|truncate))\b|\.rm\(/;
const deletesRows =
  /\b(?:delete(?:Many|One|All|_many|_one|_all|_by)|destroy_(?:all|by)|drop(?:Database|Collection|Table|AllTables|IfExists|_all|_database|_collection|_table)|updateMany|update_(?:all|many)|replaceOne|findOneAndDelete|flush(?:all|db|All|Db))\b|(?:\.|::|->)(?:(?:drop|truncate|forceDelete)\(|delete\([){]|destroy\(\{)|\bdb\b[^\s;]{1,80}\.remove\(|\.(?:destroy|delete)!?(?:$|[\s;])|\bforce: ?true\b.{0,20}\.sync|\.sync\(\{ ?force: ?true/;
const opensToWrite =
  /\b(?:f?open\(\s?['"]([^'"\n]{1,300})['"],\s?(?:mode=)?['"]w|(?:writeFile(?:Sync)?|file_put_contents|File\.write)\(\s?['"]([^'"\n]{1,300})['"])/g;
const startsPrograms =
  /\b(?:system|popen|subprocess|child_process|spawn|shell_exec|passthru|exec(?:File)?(?:Sync)?\b)|`/;
const strings = /"((?:[^"\\]|\\[\s\S])*)"?|'((?:[^'\\]|\\[\s\S])*)'?|`([^`]*)`?/g;

export function codeEffect(call: Invocation, { text }: Text): Effect {
  const quoted = [...text.matchAll(strings)].map((match) => literal(match[1] ?? match[2] ?? match[3] ?? ''));
  if (startsPrograms.test(text)) call.search(quoted);
  const bare = text.replace(strings, '""');
  if (deletesFiles.test(bare)) return 'deletes-files';
  if (deletesRows.test(bare) || quoted.some((each) => sqlEffect(each) === 'deletes-rows')) return 'deletes-rows';
  const written = [...text.matchAll(opensToWrite)].map((match) => writeTo(call.place, match[1] ?? match[2] ?? ''));
  return written.find((effect) => effect !== 'reads' && effect !== 'changes') ?? 'changes';
}

/** `inline` lists the options whose value is code. A script file is judged by its name and arguments, as a task is. */
const interpreter =
  (inline: string, valued = ''): Rule =>
  (call) => {
    const { values, operands, words } = leadingOptionsOf(call.args, `${inline} ${valued}`);
    const code = values(inline);
    if (code.length > 0) return code.map((each) => codeEffect(call, each));
    if (call.args.map(({ text }) => text).join(' ') === '-m json.tool') return 'reads';
    if (call.args.length === 1 && /^-[vV]$/.test(call.args[0]?.text ?? '') && !call.name.startsWith('python'))
      return 'reads';
    if ((words[0] ?? '-') === '-') return codeEffect(call, call.input());
    call.run(operands);
    return 'changes';
  };

export const interpreters: Programs = {
  python: interpreter('-c', '-W -X'),
  'node nodejs bun deno tsx': interpreter('-e -p -pe --eval --print', '-r --require --import'),
  ruby: interpreter('-e', '-r -I'),
  perl: interpreter('-e -E', '-M -I'),
  php: interpreter('-r', '-d -c'),
};
