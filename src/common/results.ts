/** How a call ended. `RESULTS` says what each means. */
export type CallResult = 'allowed' | 'automatic' | 'passed' | 'left' | 'denied' | 'blocked' | 'stopped' | 'withdrawn';

/** The word on a row, in the panel and in History, and the sentence in its details. */
export const RESULTS: Record<CallResult, { word: string; sentence: string; tone?: 'allow' | 'deny' }> = {
  allowed: { word: 'Allowed', sentence: 'You allowed it', tone: 'allow' },
  automatic: { word: 'Automatic', sentence: 'The policy allowed it' },
  passed: { word: 'Passed to VS Code', sentence: 'The policy left it to VS Code’s own check' },
  left: { word: 'Left to the agent', sentence: 'No window was open, so the agent’s own check decided' },
  denied: { word: 'Denied', sentence: 'You denied it', tone: 'deny' },
  blocked: { word: 'Blocked', sentence: 'The policy denied it', tone: 'deny' },
  stopped: { word: 'Stopped', sentence: 'You stopped the run', tone: 'deny' },
  withdrawn: { word: 'Withdrawn', sentence: 'The agent stopped waiting' },
};
