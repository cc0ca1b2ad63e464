import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { LongText } from '../common/text';
import { piecesOf } from '../../common/hidden-characters';

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
  placeholder?: string;
  code?: boolean;
  multiline?: boolean;
  /** Only for a field that the person has just asked for. */
  focus?: boolean;
  onEnter?: () => void;
  onEscape?: () => void;
}

/** A text box that grows with its text. A box cannot mark invisible characters, so they are spelt out below it. */
export function Field(props: Props): VNode {
  const { label, value, onChange, placeholder, code, multiline, focus, onEnter, onEscape } = props;
  const ref = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!focus) return;
    ref.current?.focus();
    ref.current?.setSelectionRange(value.length, value.length);
  }, []);

  const keyDown = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    if (event.key === 'Escape') onEscape?.();
    if (event.key !== 'Enter' || multiline) return;
    event.preventDefault();
    if (!event.repeat) onEnter?.();
  };

  return (
    <div class="field">
      <textarea
        ref={ref}
        class={code ? 'code' : undefined}
        rows={1}
        aria-label={label}
        aria-multiline={multiline ?? false}
        placeholder={placeholder}
        spellcheck={!code}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={keyDown}
      />
      {piecesOf(value).some(({ mark }) => mark) && <LongText as="div" class="code box" value={value} />}
    </div>
  );
}
