// The one place that knows which Bash parser is used.
export { forEachChild, parse } from 'unbash';
export type * from 'unbash';
