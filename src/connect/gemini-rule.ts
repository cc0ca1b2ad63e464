import { join } from 'node:path';
import { stateFolder } from '../common/state';
import { writePrivateFile } from '../common/writing';
import { AGENTS, type Machine } from './agents';

// The lowest priority lets the person's own rules win, and the modes leave Gemini's plan mode as it is.
const COMMON = 'decision = "allow"\npriority = 0\nallowRedirection = true\nmodes = ["default", "autoEdit"]\n';
const RULES = `# Countersign passes this to a Gemini CLI that it starts. It is only safe while the hook answers.
[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "web_fetch", "invoke_agent"]
${COMMON}
[[rule]]
toolName = "*"
mcpName = "*"
${COMMON}`;

/**
 * The flags that stop Gemini from asking again after a card. Only for a Gemini that is bound to a window and whose
 * hook is sure to run, so the rule is never put where Gemini would find it by itself.
 */
export function geminiFlags(machine: Machine): string[] {
  const file = join(stateFolder(machine.home), 'gemini-rule.toml');
  writePrivateFile(file, RULES);
  // The flag replaces the person's own folder of rules, so that is named too.
  return ['--policy', join(AGENTS.gemini.folder(machine), 'policies'), '--policy', file];
}
