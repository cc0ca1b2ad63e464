import { addFile, doubt, redirectAccess } from '../part';
import { ENVIRONMENT, reopensInput } from '../word';
import { expandText, expandValue, expandWord, type ExpansionScope } from './expand';
import type { Redirection } from './parser';

/** Adds the files of redirects to the part. Returns the text of a here-document or here-string. */
export function applyRedirects(redirects: readonly Redirection[], scope: ExpansionScope): string | undefined {
  const { part } = scope;
  let stdin: string | undefined;
  for (const redirect of redirects) {
    if (redirect.descriptor?.type === 'FileDescriptorVariable') doubt(part, 'syntax', 'A redirect sets a variable.');
    if (redirect.type === 'HereDoc') {
      const { parts, text } = redirect.body;
      stdin = parts ? expandText(parts, scope) : redirect.delimiter?.quoted ? text : text.replace(/\\([$`\\])/g, '$1');
    } else if (!redirect.target) continue;
    else if (redirect.type === 'HereString') stdin = expandValue(redirect.target, scope);
    else {
      const { operator, target } = redirect;
      if (operator.startsWith('>') && target.text.startsWith('!')) doubt(part, 'unparsed', 'Only zsh has ">!".');
      for (const path of expandWord(target, scope)) {
        const duplicates = operator.endsWith('&') && /^(?:\d+-?|-)$/.test(path);
        if (isOutput(redirect) && (duplicates ? !/^[12]?-?$/.test(path) : operator === '<')) {
          doubt(part, 'syntax', 'A redirect may let the output be written to a file that was opened for reading.');
        }
        if (duplicates) continue;
        addFile(
          part,
          { path, cwd: part.cwd, how: redirectAccess(operator), redirect: true },
          'bash',
          scope.analysis.machine,
        );
      }
    }
    if (stdin?.includes(ENVIRONMENT)) part.readOnly = false;
  }
  return stdin;
}

/** Whether it sets a descriptor whose name, such as /dev/stdout, is taken to be harmless to write to. */
function isOutput({ descriptor, operator }: Redirection): boolean {
  if (descriptor?.type !== 'FileDescriptor') return operator.startsWith('>');
  return !reopensInput(`/dev/fd/${descriptor.value}`);
}
