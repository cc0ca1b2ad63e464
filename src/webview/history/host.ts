import type { HistoryMessage } from '../../views/history';

const host = acquireVsCodeApi();

export function send(message: HistoryMessage): void {
  host.postMessage(message);
}
