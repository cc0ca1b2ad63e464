import { AGENT_CREDENTIALS } from '../../agents/constants';

/** The place that each variable moves. With `only`, it moves just those names in the place. */
export type Variables = Readonly<Record<string, string | { readonly place: string; readonly only: readonly string[] }>>;

export interface Credentials {
  /** Files, and folders with all in them. One that starts with `~` counts in a home folder, the others anywhere. */
  readonly paths?: readonly string[];
  /** Settings files that are denied only while they hold a secret, since most hold none and agents work on them. */
  readonly mixed?: { readonly paths: readonly string[]; readonly secret: RegExp };
  readonly variables?: Variables;
}

// Where Linux, macOS and Windows keep settings and data. A tool may use any of them, so all count.
const NATIVE = 'Library/{Application Support,Preferences},AppData/{Roaming,Local}';
const CONFIG = `~/{.config,${NATIVE}}`;
const DATA = `~/{.local/share,${NATIVE}}`;

/** Where tools store credentials. Paths take braces, but no wildcards. */
export const CREDENTIALS: Readonly<Record<string, Credentials>> = {
  // Source hosts
  git: { paths: ['.git-credentials', '.gitcookies', '~/.config/git/credentials', '~/.gcm/{store,dpapi_store}'] },
  gh: {
    paths: ['.config/gh/hosts.yml', '~/AppData/Roaming/GitHub CLI/hosts.yml', '~/.config/hub'],
    variables: { GH_CONFIG_DIR: '~/.config/gh' },
  },
  glab: { paths: [`${CONFIG}/glab-cli/config.yml`], variables: { GLAB_CONFIG_DIR: '~/.config/glab-cli' } },
  tea: { paths: [`${CONFIG}/tea/config.yml`] },
  Subversion: { paths: ['~/{.subversion,AppData/Roaming/Subversion}/auth'] },
  curl: { paths: ['{.,_}netrc', '~/.authinfo'], variables: { NETRC: '~/.netrc' } },

  // Package registries
  npm: {
    paths: ['~/.npmrc', '~/.config/npm/npmrc'],
    mixed: { paths: ['.npmrc'], secret: /_(?:authToken|auth|password)[ \t]*=[ \t]*["']?[^\s"'$]/i },
    variables: { NPM_CONFIG_USERCONFIG: '~/.npmrc' },
  },
  Yarn: {
    paths: ['~/.yarnrc{,.yml}'],
    mixed: { paths: ['.yarnrc{,.yml}'], secret: /(?:npmAuth(?:Token|Ident)"?:|_authToken"?)[ \t]+["']?[^\s"'$]/ },
  },
  pnpm: {
    paths: [`{${CONFIG}/pnpm,~/AppData/Local/pnpm/config}/{rc,auth.ini,config.yaml}`],
    variables: { PNPM_CONFIG_HOME: '~/.config/pnpm' },
  },
  Bun: {
    paths: ['~/{,.config/}.bunfig.toml'],
    mixed: { paths: ['bunfig.toml'], secret: /\b(?:token|password)[ \t]*=[ \t]*["'][^"'$]/ },
  },
  pip: { paths: [`{${CONFIG}/pip,~/.pip,~/pip}/pip.{conf,ini}`], variables: { PIP_CONFIG_FILE: '~/.pip/pip.conf' } },
  twine: { paths: ['.pypirc'] },
  Poetry: { paths: [`${CONFIG}/pypoetry/auth.toml`], variables: { POETRY_CONFIG_DIR: '~/.config/pypoetry' } },
  uv: { paths: [`${DATA}/uv/{,data/}credentials`], variables: { UV_CREDENTIALS_DIR: '~/.local/share/uv/credentials' } },
  Cargo: { paths: ['.cargo/credentials{,.toml}'], variables: { CARGO_HOME: '~/.cargo' } },
  RubyGems: { paths: ['.gem/credentials', '~/.local/share/gem/credentials'] },
  Bundler: {
    paths: ['~/.bundle/config'],
    mixed: { paths: ['.bundle/config'], secret: /^BUNDLE_\w{1,200}__(?:COM|ORG|IO|NET|DEV):/m },
    variables: { BUNDLE_USER_HOME: '~/.bundle', BUNDLE_USER_CONFIG: '~/.bundle/config' },
  },
  Composer: {
    paths: ['.composer/auth.json', `${CONFIG}/composer/auth.json`],
    mixed: { paths: ['auth.json'], secret: /"(?:http-basic|(?:github|gitlab|bitbucket)-oauth|gitlab-token)"\s*:/ },
    variables: { COMPOSER_HOME: '~/.composer' },
  },
  Maven: { paths: ['~/.m2/settings{,-security,-security4}.xml'] },
  Gradle: { paths: ['~/.gradle/gradle.properties'], variables: { GRADLE_USER_HOME: '~/.gradle' } },
  sbt: { paths: ['~/.{sbt,ivy2}/.credentials'] },
  NuGet: {
    paths: ['~/{.nuget,.config,AppData/Roaming}/NuGet/NuGet.Config'],
    mixed: { paths: ['NuGet.Config'], secret: /key="(?:ClearText)?Password"\s+value="[^"%$]/i },
  },
  Leiningen: { paths: ['~/.lein/credentials.clj'] },
  conda: {
    paths: ['~/.anaconda/keyring', `{${CONFIG}/binstar,~/.continuum/anaconda-client}`],
    mixed: { paths: ['.condarc'], secret: /:\/\/[^\s/:]{1,200}:[^\s$@][^\s@]{0,500}@|\/t\/[\w-]{16}/ },
  },
  pixi: { paths: ['~/.rattler/credentials.json'], variables: { RATTLER_AUTH_FILE: '~/.rattler/credentials.json' } },
  vsce: { paths: ['~/.{vsce,ovsx}'] },
  JFrog: { paths: ['~/.jfrog/{jfrog-cli.conf{,.v5,.v6},security}'], variables: { JFROG_CLI_HOME_DIR: '~/.jfrog' } },
  Hex: { paths: ['~/{.hex,.config/hex}/hex.config'], variables: { HEX_HOME: '~/.hex' } },
  Dart: { paths: [`${CONFIG}/dart/pub-{credentials,tokens}.json`] },

  // Containers
  Docker: { paths: ['.docker/config.json', '.dockercfg'], variables: { DOCKER_CONFIG: '~/.docker' } },
  Podman: {
    paths: ['.config/containers/auth.json'],
    variables: {
      REGISTRY_AUTH_FILE: '~/.config/containers/auth.json',
      XDG_RUNTIME_DIR: { place: '~/.config', only: ['containers/auth.json'] },
    },
  },
  Kubernetes: {
    paths: ['.kube/config', '~/.kube', '~/.minikube/{ca.key,certs,machines,profiles}'],
    variables: { KUBECONFIG: '~/.kube/config' },
  },
  'Cluster administrators': { paths: ['etc/{rancher/{k3s/k3s,rke2/rke2}.yaml,kubernetes/{,super-}admin.conf}'] },
  Talos: { paths: ['~/.talos/config'], variables: { TALOSCONFIG: '~/.talos/config' } },
  Helm: {
    paths: [`${CONFIG}/helm/{repositories.yaml,registry.json,registry/config.json}`],
    variables: {
      HELM_CONFIG_HOME: '~/.config/helm',
      HELM_REGISTRY_CONFIG: '~/.config/helm/registry/config.json',
      HELM_REPOSITORY_CONFIG: '~/.config/helm/repositories.yaml',
    },
  },
  'Argo CD': { paths: ['~/{.argocd,.config/argocd}/config'] },

  // Clouds and hosting
  AWS: {
    paths: ['.aws/{credentials,sso/cache,cli/cache,login/cache}', '.s3cfg', '.boto'],
    mixed: { paths: ['.aws/config'], secret: /aws_secret_access_key/i },
    variables: { AWS_SHARED_CREDENTIALS_FILE: '~/.aws/credentials', AWS_CONFIG_FILE: '~/.aws/config' },
  },
  gcloud: {
    paths: [
      '~/{.config,AppData/Roaming}/gcloud/{credentials.db,access_tokens.db,legacy_credentials}',
      '~/{.config,AppData/Roaming}/gcloud/application_default_credentials.json',
    ],
    variables: {
      CLOUDSDK_CONFIG: '~/.config/gcloud',
      GOOGLE_APPLICATION_CREDENTIALS: '~/.config/gcloud/application_default_credentials.json',
    },
  },
  Azure: {
    paths: [
      '.azure/{accessTokens.json,{msal_token_cache,service_principal_entries}.{json,bin}}',
      '~/{.azd/auth,.azure/TokenCache.dat,.IdentityService,AppData/Local/.IdentityService}',
    ],
    variables: { AZURE_CONFIG_DIR: '~/.azure', AZD_CONFIG_DIR: '~/.azd' },
  },
  'Oracle Cloud': { paths: ['~/.oci{,/config}'], variables: { OCI_CLI_CONFIG_FILE: '~/.oci/config' } },
  'IBM Cloud': { paths: ['~/.bluemix/config.json'] },
  'Alibaba Cloud': { paths: ['~/.aliyun/config.json'] },
  'Cloud Foundry': { paths: ['~/.cf/config.json'] },
  DigitalOcean: { paths: [`${CONFIG}/doctl/config.yaml`] },
  Hetzner: { paths: [`${CONFIG}/hcloud/cli.toml`], variables: { HCLOUD_CONFIG: '~/.config/hcloud/cli.toml' } },
  Linode: { paths: ['~/{.,.config/}linode-cli'] },
  OpenStack: { paths: [`${CONFIG}/openstack/{clouds,secure}.yaml`] },
  MinIO: { paths: ['~/.{mc,mcli}/config.json'] },
  Scaleway: { paths: ['~/.config/scw/config.yaml'] },
  Cloudflare: {
    paths: [`{~,${CONFIG},~/AppData/Roaming/xdg.config}/.wrangler/config`, '~/.cloudflared'],
  },
  Vercel: { paths: [`{${DATA},~/AppData/Roaming/xdg.data}/com.vercel.cli/{,Data/}auth.json`, '.vercel/auth.json'] },
  Netlify: { paths: [`${CONFIG}/netlify/{,Config/}config.json`, '~/.netlify/config.json'] },
  'Fly.io': { paths: ['~/.fly/config.yml'], variables: { FLY_CONFIG_DIR: '~/.fly' } },
  Railway: { paths: ['~/.railway/config.json'] },
  Render: { paths: ['~/.render/cli.yaml'] },
  Firebase: { paths: ['~/.config/configstore/firebase-tools.json'] },
  Supabase: { paths: ['~/.supabase/access-token'] },
  Expo: { paths: ['~/.expo/state.json'] },
  Stripe: { paths: ['~/.config/stripe/config.toml'] },
  Convex: { paths: ['~/.convex/config.json'] },
  Turborepo: { paths: [`${CONFIG}/turborepo/config.json`] },
  Serverless: { paths: ['~/{,.config/}.serverlessrc'] },
  Salesforce: { paths: ['~/.sfdx'] },
  Shopify: { paths: [`${CONFIG}/shopify-cli-kit-nodejs/{,Config/}config.json`] },
  Sanity: { paths: ['~/.config/sanity/config.json'] },
  Twilio: { paths: ['~/.twilio-cli/config.json'] },
  clasp: { paths: ['.clasprc.json'] },
  WakaTime: { paths: ['~/.wakatime.cfg'] },
  Sentry: { paths: ['~/.sentryclirc'] },
  Snyk: { paths: ['~/.config/configstore/snyk.json'] },
  'Travis CI': { paths: ['~/.travis/config.yml'] },
  CircleCI: { paths: ['~/.circleci/cli.yml'] },
  ngrok: { paths: [`{${CONFIG}/ngrok,~/.ngrok2}/ngrok.yml`] },
  rclone: {
    paths: [`${CONFIG}/rclone/rclone.conf`, '~/.rclone.conf'],
    variables: { RCLONE_CONFIG: '~/.rclone.conf' },
  },

  // Infrastructure
  Terraform: {
    paths: ['credentials.tfrc.json', '~/.{terraform,tofu}rc', '~/AppData/Roaming/{terraform,tofu}.rc'],
    variables: { TF_CLI_CONFIG_FILE: '~/.terraformrc' },
  },
  Vault: { paths: ['.vault-token'] },
  Pulumi: { paths: ['.pulumi/credentials.json'], variables: { PULUMI_HOME: '~/.pulumi' } },
  Teleport: { paths: ['~/.tsh/keys'], variables: { TELEPORT_HOME: '~/.tsh' } },
  Ansible: { paths: ['~/.ansible/galaxy_token'] },
  Doppler: { paths: ['~/.doppler'], variables: { DOPPLER_CONFIG_DIR: '~/.doppler' } },
  Infisical: { paths: ['~/{.infisical/infisical-config.json,infisical-keyring}'] },
  Nix: { mixed: { paths: ['nix/nix.conf'], secret: /^[ \t]*(?:extra-)?access-tokens[ \t]*=[ \t]*\S/m } },

  // Databases
  PostgreSQL: {
    paths: ['.pgpass', '.pg_service.conf', '~/AppData/Roaming/postgresql/pgpass.conf', '~/.postgresql/postgresql.key'],
    variables: { PGPASSFILE: '~/.pgpass', PGSERVICEFILE: '~/.pg_service.conf' },
  },
  MySQL: { paths: ['~/.my.cnf', '.mylogin.cnf'] },
  MongoDB: { paths: [`${CONFIG}/atlascli/config.toml`, '~/.{mongorc,mongoshrc}.js'] },
  Snowflake: {
    paths: [`{~/.snowflake,${CONFIG}/snowflake}/{config,connections}.toml`, '~/.snowsql/config'],
    variables: { SNOWFLAKE_HOME: '~/.snowflake' },
  },
  Databricks: {
    paths: ['.databrickscfg', '~/.databricks/token-cache.json'],
    variables: { DATABRICKS_CONFIG_FILE: '~/.databrickscfg' },
  },
  PlanetScale: { paths: ['~/.config/planetscale/access-token'] },
  Turso: { paths: [`${CONFIG}/turso/settings.json`] },
  dbt: { paths: ['~/.dbt/{profiles,dbt_cloud}.yml'] },

  // Models and data
  'Hugging Face': {
    paths: ['.cache/huggingface/{token,stored_tokens}', '.huggingface/token'],
    variables: { HF_HOME: '~/.cache/huggingface', HF_TOKEN_PATH: '~/.cache/huggingface/token' },
  },
  Kaggle: {
    paths: ['~/{.kaggle,.config/kaggle}/{kaggle.json,access_token}'],
    variables: { KAGGLE_CONFIG_DIR: '~/.kaggle' },
  },
  Modal: { paths: ['~/.modal.toml'] },
  Ollama: { paths: ['~/.ollama/id_ed25519'] },

  // Keys and password stores
  GnuPG: { paths: ['.gnupg', '~/AppData/Roaming/gnupg'], variables: { GNUPGHOME: '~/.gnupg' } },
  pass: {
    paths: ['.password-store', `${DATA}/gopass/stores`],
    variables: { PASSWORD_STORE_DIR: '~/.password-store' },
  },
  SOPS: { paths: [`${CONFIG}/sops/age/keys.txt`], variables: { SOPS_AGE_KEY_FILE: '~/.config/sops/age/keys.txt' } },
  Rails: { paths: ['config/master.key', 'config/credentials/{development,test,staging,production}.key'] },
  direnv: { mixed: { paths: ['.envrc{,.local}'], secret: /(?:TOKEN|SECRET|PASSWORD|_KEY)=["']?[^\s"'$`~./]/ } },
  '1Password': { paths: ['~/{.op,.config/op}/config'], variables: { OP_CONFIG_DIR: '~/.config/op' } },
  Bitwarden: {
    paths: [`${CONFIG}/Bitwarden{, CLI}/data.json`],
    variables: { BITWARDENCLI_APPDATA_DIR: '~/.config/Bitwarden CLI' },
  },
  'Linux keyrings': { paths: ['~/.local/share/{keyrings,kwalletd,python_keyring}'] },
  'macOS keychains': { paths: ['~/Library/Keychains'] },
  'Windows credentials': { paths: ['~/AppData/{Roaming,Local}/Microsoft/{Credentials,Protect,Vault}'] },

  // Coding agents
  ...AGENT_CREDENTIALS,
  "Copilot's editor plug-ins": { paths: [`${CONFIG}/github-copilot/{hosts.json,apps.json,auth.db}`] },
  Aider: { mixed: { paths: ['.aider.conf.yml'], secret: /^[\w-]{0,40}api-key:/m } },
  Continue: { mixed: { paths: ['.continue/config.{json,yaml}'], secret: /apiKey"?:[ \t]*["']?[^\s"'$]/ } },
  Factory: { paths: ['~/.factory/auth.json'] },
  'Qwen Code': { paths: ['.qwen/oauth_creds.json'] },
};
