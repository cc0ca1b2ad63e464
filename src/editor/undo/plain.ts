import { inert } from '../report';

/** One line of someone else's text for native UI: no link, no `$(icon)`, and no character that hides or turns others. */
export function plain(text: string): string {
  return inert(text)
    .replaceAll('$(', '$\u200B(')
    .replace(/[\p{Cc}\p{Bidi_Control}]/gu, (mark) =>
      mark === '\n' ? ' ⏎ ' : `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}
