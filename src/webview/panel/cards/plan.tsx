import type { MarkedToken, Token, Tokens } from 'marked';
import type { ComponentChild, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { SENTENCES } from '../../../views/wording';
import { Icon } from '../../common/icon';
import { LongText, Text } from '../../common/text';
import { tokensOf } from './markdown';

const MAX_DEPTH = 24;

function all(tokens: readonly Token[], depth: number): ComponentChild[] {
  return tokens.map((token) =>
    depth > MAX_DEPTH ? <Text value={token.raw} /> : draw(token as MarkedToken, depth + 1),
  );
}

function table({ header, rows }: Tokens.Table, depth: number): VNode {
  const drawCell = ({ tokens }: Tokens.TableCell): VNode => <td>{all(tokens, depth)}</td>;
  return (
    <table>
      <thead>
        <tr>{header.map((cell) => (cell.text ? <th>{all(cell.tokens, depth)}</th> : <td />))}</tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>{row.map(drawCell)}</tr>
        ))}
      </tbody>
    </table>
  );
}

function list({ items, ordered, start }: Tokens.List, depth: number): VNode {
  const drawn = items.map((item) => <li>{all(item.tokens, depth)}</li>);
  return ordered ? <ol start={Number(start)}>{drawn}</ol> : <ul>{drawn}</ul>;
}

function link({ tokens, text, href, title }: Tokens.Link, depth: number): ComponentChild {
  if (text === href && !title) return <Text value={href} />;
  return (
    <>
      {all(tokens, depth)}{' '}
      <span class="muted">
        (<Text value={title ? `${href} ${title}` : href} />)
      </span>
    </>
  );
}

/** HTML, images and anything unknown show as the text that was written, and a link shows its address. */
function draw(token: MarkedToken, depth: number): ComponentChild {
  switch (token.type) {
    case 'space':
      return null;
    case 'heading':
      return <h4 class={token.depth <= 2 ? 'major' : undefined}>{all(token.tokens, depth)}</h4>;
    case 'paragraph':
      return <p>{all(token.tokens, depth)}</p>;
    case 'list':
      return list(token, depth);
    case 'checkbox':
      return <Icon name={token.checked ? 'pass' : 'circle-large-outline'} label={token.checked ? 'Done' : 'To do'} />;
    case 'table':
      return table(token, depth);
    case 'code':
      return <Text as="div" class="code box" value={token.text} />;
    case 'codespan':
      return <Text as="code" class="code" value={token.text} />;
    case 'link':
      return link(token, depth);
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return <token.type>{all(token.tokens, depth)}</token.type>;
    case 'br':
    case 'hr':
      return <token.type />;
    case 'text':
      return token.tokens ? all(token.tokens, depth) : <Text value={token.text} />;
    case 'escape':
      return token.text;
    default:
      return <Text value={token.raw} />;
  }
}

export function Plan({ markdown }: { markdown: string }): VNode {
  return useMemo(() => {
    if (markdown.trim() === '') return <p class="muted">{SENTENCES.emptyPlan}</p>;
    const tokens = tokensOf(markdown);
    return <div class={tokens ? 'plan' : 'box prose'}>{tokens ? all(tokens, 0) : <LongText value={markdown} />}</div>;
  }, [markdown]);
}
