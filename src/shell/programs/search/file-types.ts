import { type Matcher, wildcard } from '../../search/wildcards';

/** The common file types of rg, ag and ack. Each has the names that any of the three counts, in any case. */
const TYPES: Readonly<Record<string, string>> = {
  'c cc': '*.{c,h,c.in,h.in,cats,xs}',
  cpp: '*.{c,h,cc,hh,cpp,hpp,cxx,hxx,inl,m,tpp}{,.in}',
  'cs csharp': '*.cs',
  css: '*.{css,scss}',
  dart: '*.dart',
  docker: '*dockerfile*',
  elixir: '*.{ex,exs,eex,heex,leex,livemd}',
  go: '*.go',
  graphql: '*.{graphql,graphqls}',
  haskell: '*.{hs,lhs,hsig,hsc,cpphs,c2hs}',
  html: '*.{htm,html,shtml,xhtml,ejs}',
  java: '*.{java,jsp,jspx,properties}',
  js: '*.{js,jsx,cjs,mjs,es6,vue}',
  json: '{*.json,*.sarif,composer.lock}',
  kotlin: '*.{kt,kts}',
  less: '*.less',
  lua: '*.lua',
  make: '{*.{mk,mak},*makefile*}',
  'md markdown': '*.{md,mdx,markdown,mdown,mdwn,mkd,mkdn}',
  php: '*.{php,php[3-8],phpt,pht,phtml}',
  'proto protobuf': '*.proto',
  'py python': '*.{py,pyi}',
  ruby: '{*.{rb,rbw,erb,rake,gemspec,spec,rhtml,rjs,rxml},.irbrc,gemfile,rakefile,config.ru}',
  rust: '*.rs',
  sass: '*.{sass,scss}',
  scala: '*.{scala,sbt}',
  'sh shell': '{*.{sh,bash,csh,tcsh,ksh,zsh,fish,env},*shrc,*profile,*login,*logout,*zshenv}',
  sql: '*.{sql,psql,ctl}',
  svelte: '*.svelte{,.ts}',
  swift: '*.swift',
  'tf terraform': '{*.{tf,tfvars,tfrc}{,.json},*terraformrc,terraform.rc,*.terraform.lock.hcl}',
  toml: '{*.toml,cargo.lock}',
  'ts typescript': '*.{ts,tsx,cts,mts}',
  txt: '*.txt',
  vue: '*.vue',
  xml: '*.{xml,xml.dist,dtd,ent,plist,rng,sch,tld,wsdl,xhtml,xjb,xsd,xsl,xslt}',
  yaml: '*.{yaml,yml}',
  zig: '*.{zig,zon}',
};

const globs = new Map(Object.entries(TYPES).flatMap(([names, glob]) => names.split(' ').map((name) => [name, glob])));

export const TYPE_NAMES: readonly string[] = [...globs.keys()];

/** Whether a file may be of one of the types. Any file may be of a type that is not listed. */
export function typeMatcher(types: readonly string[]): Matcher {
  const tests = types.map((type) => wildcard(globs.get(type) ?? '*', { braces: true, ignoreCase: true }));
  return (name) => tests.some((test) => test?.(name) ?? true);
}

/** Whether a file is of the type for certain, as a.json is of `json`. */
export function isOfType(name: string, type: string): boolean {
  return globs.has(type) && (name.endsWith(`.${type}`) || (type === 'yaml' && name.endsWith('.yml')));
}
