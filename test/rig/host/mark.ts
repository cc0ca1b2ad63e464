/** Starts each line of the tests' report, which reaches the console amid the editor's own log. */
export const TEST_MARK = '│ ';
