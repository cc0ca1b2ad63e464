import { useState } from 'preact/hooks';
import type { PanelMessage } from '../../views/messages';
import type { PanelState } from '../../views/panel';
import type { OpenSetting } from '../common/reasons';

const api = acquireVsCodeApi<Record<string, unknown>>();

export function send(message: PanelMessage): void {
  api.postMessage(message);
}

export const openSetting: OpenSetting = (setting, layer) => send({ type: 'openSetting', setting, layer });

/** Returns the function that stops listening. */
export function onState(listener: (change: Partial<PanelState>) => void): () => void {
  const receive = (event: MessageEvent<Partial<PanelState>>): void => listener(event.data);
  addEventListener('message', receive);
  return () => removeEventListener('message', receive);
}

/** State that outlives the page, which VS Code discards when the panel is moved or reloaded. */
export function usePersistentState<T>(key: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => (api.getState()?.[key] as T | undefined) ?? initial);
  const keep = (next: T): void => {
    api.setState({ ...api.getState(), [key]: next });
    setValue(next);
  };
  return [value, keep];
}
