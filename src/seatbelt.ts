// All that is used of @anthropic-ai/sandbox-runtime. It is built to a file of its own, which only macOS loads.
export { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
