// The syntax tree of a PowerShell script.

export interface Span {
  readonly pos: number;
  readonly end: number;
}

type Node<Type extends string, Fields> = Span & { readonly type: Type } & Readonly<Fields>;

export type Text = Node<'text', { value: string }>;
export type Variable = Node<'variable', { name: string; splat: boolean }>;
/** `( )`, `$( )` or `@( )`. */
export type Group = Node<'group', { body: readonly Statement[]; isArray: boolean }>;
export type Block = Node<'block', { body: readonly Statement[] }>;
export type HashTable = Node<'table', { entries: readonly (readonly [key: Expression, value: Statement])[] }>;
/** A property, or with `args` a call. */
export type Member = Node<'member', { target: Expression; name: Expression; isStatic: boolean; args?: Expression[] }>;
/** Operators are in lower case. Their precedence is not kept, since only `+` is ever worked out. */
export type Operation = Node<'operation', { operators: readonly string[]; operands: readonly Expression[] }>;

export type Expression =
  | Text
  | Variable
  | Group
  | Block
  | HashTable
  | Member
  | Operation
  | Node<'number', { text: string }>
  | Node<'template', { pieces: readonly (string | Variable | Group)[] }>
  | Node<'array', { items: readonly Expression[] }>
  /** A type by itself, or a cast of `operand`. */
  | Node<'type', { name: string; operand?: Expression }>;

/** `text` has its dash, and its colon if it has a `value`. */
export type Parameter = Node<'parameter', { text: string; value?: Expression }>;
export type Redirect = Span & { readonly operator: string; readonly target: Expression };

export type Command = Node<
  'command',
  { operator: string; name: Expression; args: readonly (Expression | Parameter)[]; redirects: readonly Redirect[] }
>;
/** An expression at the start of a pipeline. */
export type Output = Node<'output', { value: Expression; redirects: readonly Redirect[] }>;
export type Pipeline = Node<'pipeline', { stages: readonly (Command | Output)[] }>;
/** Pipelines with `&&` or `||` between them. */
export type Chain = Node<'chain', { pipelines: readonly Pipeline[]; operators: readonly string[]; isJob: boolean }>;
export type Assignment = Node<'assignment', { target: Expression; operator: string; value: Statement }>;
export type ForEach = Node<'foreach', { variable: Expression; items: Statement; body: readonly Statement[] }>;
export type If = Node<'if', { clauses: readonly Clause[] }>;
/** `return`, `exit`, `throw`, `break` or `continue`. */
export type Jump = Node<'jump', { value: readonly Statement[] }>;
/** Such as a function or a `switch`. `head` is where its first body starts. */
export type Other = Node<'other', { keyword: string; head: number; values: Expression[] }>;

export interface Clause {
  /** Empty for `else`. */
  readonly test: readonly Statement[];
  readonly body: readonly Statement[];
}

export type Statement =
  | Chain
  | Assignment
  | ForEach
  | If
  | Jump
  | Other
  /** `start` runs once, and `clauses` in turn, any number of times. */
  | Node<'loop', { start: readonly Statement[]; clauses: readonly Clause[] }>
  /** Each body may be left at any point, or never entered. */
  | Node<'try', { bodies: readonly (readonly Statement[])[] }>;

export interface Script {
  readonly body: readonly Statement[];
  /** The first thing that could not be read. The tree holds what was found around it. */
  readonly problem: string | undefined;
}
