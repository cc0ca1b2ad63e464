import * as z from 'zod/mini';
import { isObject } from '../common/objects';

export const text = z.string();
/** Models send `null` for what they leave out. */
export const maybeText = z.nullish(text);
export const path = text.check(z.minLength(1));
export const texts = z.union([
  z.array(text),
  z.pipe(
    text,
    z.transform((one) => [one]),
  ),
]);

/** The value, or an error that names the field at fault. */
export function checked<T>(schema: z.ZodMiniType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.slice(0, 3).map((issue) => {
    const field = issue.path.length > 0 ? `"${issue.path.join('.')}"` : 'it';
    if (issue.code === 'invalid_type') return `${field} must be of type ${issue.expected}`;
    return issue.code === 'too_small' ? `${field} is empty` : `${field} has a value that is not known`;
  });
  throw new Error(faults.join(', '));
}

export function merged(input: unknown, fields: object | undefined): unknown {
  return fields && isObject(input) ? { ...input, ...fields } : input;
}
