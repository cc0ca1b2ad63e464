import type { CommandAction } from './action';
import { autoAll, planLimit } from './mode';
import { patternCovers } from './patterns';
import { allow, ask, verdictOf } from './reason';
import type { Site } from './site';
import { toolRule } from './tools';
import type { Reason, Verdict } from './verdict';

export function decideCommand({ command, tool }: CommandAction, site: Site, withPermissions: boolean): Verdict {
  const { policy, context } = site;
  const patterns = /[;&|<>`\n\r]|\$\(/.test(command) ? [] : policy.allowedCommands.flatMap(({ value }) => value);
  const pattern = patterns.find((each) => patternCovers(each, command));
  const permission =
    toolRule(policy, 'command', tool) ??
    autoAll(policy, context) ??
    (pattern === undefined
      ? ask('no-pattern', 'No pattern covers this.', { setting: 'allowedCommands' })
      : allow('pattern', `The pattern "${pattern}" covers this.`, { setting: 'allowedCommands' }));
  const found = [planLimit(policy, context), permission];
  return verdictOf(found.filter((reason): reason is Reason => !!reason && (withPermissions || !!reason.limit)));
}
