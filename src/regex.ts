// The engine for regular expressions in settings. It is a file of its own, so that only a policy with one loads it.
export { RE2JS } from 're2js';
