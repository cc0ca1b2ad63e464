// Reads PowerShell's expressions.
import { DASH, DOUBLE, Scanner, SINGLE, token } from './scanner';
import type { Block, Expression, HashTable, Statement } from './syntax';

const COMPARISON = '[ci]?(?:eq|ne|[gl][et]|(?:not)?(?:like|match|contains|in)|replace|split)';
const BINARY = token(
  `[${DASH}](?:${COMPARISON}|join|is|isnot|as|b?(?:and|or|xor)|sh[lr]|f)(?![\\p{L}_])|\\.\\.|` +
    `(?:\\+(?!\\+)|[${DASH}](?![${DASH}\\p{L}_?])|\\*(?!>)|[/%]|\\?\\?)(?!=)|(?<=\\s)[?:](?=\\s)`,
);
const UNARY = token(
  `[${DASH}](?:b?not|[ci]?split|join)(?![\\p{L}_])|\\+\\+?|[${DASH}]{2}|[${DASH}](?![\\p{L}_?])|!(?![\\p{L}\\d.])|,`,
);
const STEP = token(`\\+\\+|[${DASH}]{2}`);
const DIGITS = '(?:0x[\\da-f]+|(?:\\d+(?:\\.\\d+)?|\\.\\d+)(?:e[+-]?\\d+)?)(?:[kmgtp]b)?';
const NUMBER = token(`${DIGITS}(?=[\\s&(),;{|}\\]+*/%=${DASH}]|\\.\\.|$)`);
/** With its type arguments, or with the constant arguments of an attribute. */
const TYPE = /\[[a-z][\w.]*(?:\[[\w.,[\] ]{0,200}?\]|\((?:[\w =,]|\$true|\$false|'[\w ]*'){0,200}\))?\](?!\])/iy;
const SIMPLE_TYPE = /\[[a-z][\w.]*\]/iy;
const OPERAND = token(`[$@([{!${SINGLE}${DOUBLE}]|${DIGITS}`);
const QUOTE = token(`[${SINGLE}${DOUBLE}]`);
const NAME = /[a-z_]\w*/iy;

export abstract class ExpressionParser extends Scanner {
  protected abstract statement(): Statement;
  /** A pipeline or an assignment, as in round brackets. */
  protected abstract simpleStatement(): Statement;

  protected startsExpression(): boolean {
    return [/[$@([{]/y, QUOTE, UNARY, NUMBER].some((each) => this.peek(each));
  }

  /** `withCommas` is false where a comma separates arguments. */
  protected expression(withCommas = true): Expression {
    const pos = this.at;
    const first = this.list(withCommas);
    const [operators, operands] = [[] as string[], [first]];
    for (let operator = this.takeNext(BINARY); operator; operator = this.takeNext(BINARY)) {
      operators.push(plain(operator));
      this.skipLines();
      operands.push(this.list(withCommas));
    }
    return operators.length === 0 ? first : { type: 'operation', pos, end: this.at, operators, operands };
  }

  /** One item, or several with commas between them. */
  protected listOf(item: () => Expression): Expression {
    const first = item();
    const items = [first];
    while (this.takeNext(',')) {
      this.skipLines();
      items.push(item());
    }
    return items.length === 1 ? first : { type: 'array', pos: first.pos, end: this.at, items };
  }

  private list(withCommas: boolean): Expression {
    return withCommas ? this.listOf(() => this.unary()) : this.unary();
  }

  private unary(): Expression {
    return this.nested((): Expression => {
      const pos = this.at;
      const operator = plain(this.take(UNARY));
      if (operator) {
        this.skipLines();
        const operands = [this.unary()];
        if (operator === ',') return { type: 'array', pos, end: this.at, items: operands };
        return { type: 'operation', pos, end: this.at, operators: [operator], operands };
      }
      const value = this.cast() ?? this.number() ?? this.primary();
      if (!value) {
        this.fail();
        return { type: 'text', pos, end: pos, value: '' };
      }
      const step = plain(this.takeNext(STEP));
      return step ? { type: 'operation', pos, end: this.at, operators: [step], operands: [value] } : value;
    });
  }

  private number(): Expression | undefined {
    const pos = this.at;
    const text = this.take(NUMBER);
    return text ? { type: 'number', pos, end: this.at, text } : undefined;
  }

  private cast(): Expression | undefined {
    const pos = this.at;
    const name = (this.take(SIMPLE_TYPE) || this.take(TYPE)).slice(1, -1);
    if (!name) return undefined;
    const end = this.at;
    if (name.endsWith(')')) this.skipLines();
    else this.skip();
    if (this.peek(OPERAND)) return { type: 'type', name, operand: this.unary(), pos, end: this.at };
    this.at = end;
    return this.members({ type: 'type', name, pos, end });
  }

  /** A value that reads the same in an expression and among a command's arguments, with its members. */
  protected primary(): Expression | undefined {
    const value = this.bracketed() ?? this.string() ?? this.variable();
    return value && this.members(value);
  }

  private bracketed(): Expression | undefined {
    const pos = this.at;
    if (this.peek(/\{/y)) return this.block();
    if (this.take('@{')) return this.table(pos);
    const open = this.take(/[$@]?\(/y);
    if (!open) return undefined;
    const body = open === '(' ? this.nested(() => this.untilBracket()) : this.statements(')');
    return { type: 'group', pos, end: this.at, body, isArray: open === '@(' };
  }

  /** The one statement in round brackets, and the bracket that closes them. */
  protected untilBracket(): Statement[] {
    this.skipLines();
    const statement = this.simpleStatement();
    if (this.takeLater(')')) return [statement];
    this.fail();
    return [statement, ...this.statements(')')];
  }

  protected block(): Block {
    this.skipLines();
    const pos = this.at;
    const isOpen = this.take('{');
    if (!isOpen) this.fail();
    return { type: 'block', body: isOpen ? this.statements('}') : [], pos, end: this.at };
  }

  private table(pos: number): HashTable {
    const entries: [Expression, Statement][] = [];
    for (;;) {
      do this.skipLines();
      while (this.take(';'));
      if (this.take('}')) break;
      const key = this.name() ?? this.unary();
      if (!this.takeNext('=')) {
        this.fail();
        break;
      }
      this.skipLines();
      entries.push([key, this.statement()]);
      this.skip();
      if (!this.peek(/[;\r\n}]/y)) this.fail();
    }
    return { type: 'table', pos, end: this.at, entries };
  }

  private name(): Expression | undefined {
    const pos = this.at;
    const value = this.take(NAME);
    return value ? { type: 'text', pos, end: this.at, value } : undefined;
  }

  private members(start: Expression): Expression {
    const { pos } = start;
    let target = start;
    for (;;) {
      // PowerShell looks past a comment for a member, though not past a space.
      if (this.peek(/<#|\?[.[]/y)) this.fail();
      if (this.take('[')) {
        this.skipLines();
        const operands = [target, this.expression()];
        this.expect(']');
        target = { type: 'operation', pos, end: this.at, operators: ['[]'], operands };
        continue;
      }
      const operator = this.take(/\.(?!\.)|::/y);
      if (!operator) return target;
      const name = this.name() ?? this.nested(() => this.bracketed() ?? this.string() ?? this.variable());
      if (!name || (name.type !== 'text' && this.peek(/[.[:]/y)) || this.peek(/[^\0-~]/y)) this.fail();
      if (!name) return target;
      const args = this.take('(') ? this.argumentList() : this.peek(/\{/y) ? [this.block()] : undefined;
      target = { type: 'member', pos, end: this.at, target, name, isStatic: operator === '::', args };
    }
  }

  /** After the bracket that opens it. A function's parameters may have defaults. */
  protected argumentList(separator: RegExp = /,/y): Expression[] {
    const args: Expression[] = [];
    if (this.takeLater(')')) return args;
    do {
      this.skipLines();
      args.push(this.expression(false));
    } while (this.takeLater(separator));
    this.expect(')');
    return args;
  }
}

export function plain(operator: string): string {
  return operator.toLowerCase().replace(/[\u2013-\u2015]/g, '-');
}
