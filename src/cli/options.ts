import { parseArgs, type ParseArgsConfig } from 'node:util';

/** Like `parseArgs`, but throws if an option that takes one value gets two different ones. */
export function parseOptions<T extends ParseArgsConfig>(config: T): ReturnType<typeof parseArgs<T>> {
  const values = new Map<string, string | undefined>();
  for (const token of parseArgs({ ...(config as ParseArgsConfig), tokens: true }).tokens) {
    if (token.kind !== 'option' || config.options?.[token.name]?.multiple) continue;
    const { name, value } = token;
    const earlier = values.get(name) ?? value;
    if (earlier !== value)
      throw new Error(`--${name} takes one value, but got "${earlier ?? ''}" and "${value ?? ''}".`);
    values.set(name, value);
  }
  return parseArgs(config);
}
