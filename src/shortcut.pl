{
  # Takes `RUNTIME HOOK AGENT EVENT`, with the payload on standard input. Perl starts ten times as fast as Node.
  # This passes the payload to the runtime that has its session, and prints a reply that comes at once. In every
  # other case it starts the hook with the same payload. It decides nothing: src/bridge/shortcut.ts checks its guesses.
  #
  # It loads no module, and is one block so that a copy that is cut off does not compile.

  my ($agent, $event) = @ARGV[2, 3];
  my $state = "$ENV{HOME}/.countersign";
  my $id = join '-', time, $$, int rand 1e9;
  my $PATIENCE_SECONDS = 0.2;
  my $MAX_BYTES = 1024 * 1024;
  my ($payload, $received, $isInputOver, $isClosed, $socket) = ('', '', 0, 0);

  # Appends what comes in time, and says whether that was all.
  sub readToEnd {
    my ($handle, $text) = @_;
    vec(my $handles = '', fileno $handle, 1) = 1;
    while (length $$text <= $MAX_BYTES && select(my $ready = $handles, undef, undef, $PATIENCE_SECONDS) > 0) {
      return 1 if 0 == (sysread($handle, $$text, 65536, length $$text) // return 0);
    }
    return 0;
  }

  sub writeAll {
    my ($handle, $text) = @_;
    for (my $at = 0; $at < length $text;) { $at += syswrite($handle, $text, 65536, $at) // die }
  }

  sub textOf {
    my ($file) = @_;
    -f $file && open(my $handle, '<', $file) or die;
    sysread($handle, my $text, 65536) or die;
    return $text;
  }

  # The first text that has this key in some JSON.
  sub field {
    my ($json, $key) = @_;
    return $json =~ /"$key"\s*:\s*"((?:[^"\\]|\\["\\])+)"/ ? $1 =~ s/\\(.)/$1/gr : undef;
  }

  sub socketPath {
    my $session = field($payload, 'parentAgentId') // field($payload, 'session_id') // field($payload, 'sessionId');
    my $name = substr(($session // die) =~ s/[^\w-]/_/gr, 0, 150);
    my $window = field(textOf("$state/sessions/$name.json"), 'window') // die;
    my $file = "$state/windows/$window.json";
    if ($window eq 'background') {
      opendir my $folder, "$state/background" or die;
      my ($newest) = sort { $b <=> $a } map { /^(\d+)\.json$/ } readdir $folder;
      $file = "$state/background/$newest.json";
    }
    my $registration = textOf($file);
    return $registration =~ /"shortcut":1\b/ && field($registration, 'socket') || die;
  }

  sub askRuntime {
    ($isInputOver = readToEnd(\*STDIN, \$payload)) && "$agent$event" =~ /^\w+\z/ or die;
    my $path = socketPath();
    # 1 is both AF_UNIX and SOCK_STREAM. macOS starts an address with its length.
    socket($socket, 1, 1, 0) or die;
    connect($socket, ($^O eq 'linux' ? pack('S', 1) : pack('CC', 3 + length $path, 1)) . "$path\0") or die;
    my $environment = join '', map { "$_=$ENV{$_}\0" } keys %ENV;
    my $head = sprintf '{"version":1,"id":"%s","agent":"%s","event":"%s","environment":%d,"bytes":%d}',
      $id, $agent, $event, length $environment, length($environment) + length $payload;
    writeAll($socket, "$head\n$environment$payload");
    $isClosed = readToEnd($socket, \$received);
  }

  $SIG{PIPE} = 'IGNORE';
  eval {
    local $SIG{ALRM} = sub { die };
    alarm 1;
    askRuntime();
    alarm 0;
  };
  alarm 0;
  # A runtime takes a request only if it can say so. After the shutdown it cannot, so the marks tell whether it has.
  readToEnd($socket, \$received) if !$isClosed && $socket && shutdown($socket, 0);
  undef $socket;
  $received .= $isClosed ? '.' : '?';
  if ($received =~ /^\+ ?=([^\0]*)\0/) {
    exit(eval { writeAll(\*STDOUT, "$1"); 1 } ? 0 : 1);
  }

  # The hook sends the request under the same id, and learns how far it got.
  $ENV{COUNTERSIGN_SHORTCUT} = "$id:" . $received =~ s/=.*(.)\z/$1/sr;
  my $hook;
  eval {
    # The hook may give up before its input ends.
    local $SIG{CHLD} = sub { die };
    open($hook, '|-', @ARGV) or undef $hook, die;
    writeAll($hook, $payload);
    writeAll($hook, $payload) while !$isInputOver && sysread(STDIN, $payload, 65536);
  };
  exit 126 unless $hook;
  close $hook;
  exit($? & 127 ? 128 + ($? & 127) : $? >> 8);
}
