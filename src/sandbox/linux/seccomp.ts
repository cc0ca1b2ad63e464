// A filter on system calls, for the ways out that namespaces and mounts leave open.

/** The numbers of the calls, and the kernel's id of the architecture. */
const ARCHITECTURES = {
  x64: { id: 0xc000003e, ioctl: 16, socket: 41, clone: 56, unshare: 272, keys: [248, 249, 250] },
  arm64: { id: 0xc00000b7, ioctl: 29, socket: 198, clone: 220, unshare: 97, keys: [217, 218, 219] },
};

/** A filter cannot see the arguments of these two. Programs fall back on older calls. */
const [IO_URING_SETUP, CLONE3] = [425, 435];
const [TIOCSTI, TIOCLINUX] = [0x5412, 0x541c];
const AF_VSOCK = 40;
const CLONE_NEWUSER = 0x10000000;
const X32_CALL = 0x40000000;
const [EPERM, ENOSYS] = [1, 38];

type Instruction = readonly [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const [EQUALS, HAS_BITS] = [0x15, 0x45];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const refuse = (errno: number): Instruction => [0x06, 0, 0, 0x50000 | errno];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const when = (test: number, value: number, ...then: Instruction[]): Instruction[] => [
  [test, 0, then.length, value],
  ...then,
];

/** The program for bubblewrap's `--seccomp`. Undefined on an architecture that is not listed. */
export function seccompFilter(architecture: string = process.arch): Buffer | undefined {
  if (architecture !== 'x64' && architecture !== 'arm64') return undefined;
  const { id, ioctl, socket, clone, unshare, keys } = ARCHITECTURES[architecture];
  const refuseArgument = (call: number, argument: number, test: number, ...values: number[]): Instruction[] =>
    when(EQUALS, call, load(argument), ...values.flatMap((value) => when(test, value, refuse(EPERM))), ALLOW);
  const program: Instruction[] = [
    // 32-bit programs number their calls differently.
    load(ARCHITECTURE),
    [EQUALS, 1, 0, id],
    refuse(ENOSYS),
    load(NUMBER),
    ...when(HAS_BITS, X32_CALL, refuse(ENOSYS)),
    // Typing into the terminal, whose shell is outside.
    ...refuseArgument(ioctl, SECOND_ARGUMENT, EQUALS, TIOCSTI, TIOCLINUX),
    // A virtual machine's host, as under WSL.
    ...refuseArgument(socket, FIRST_ARGUMENT, EQUALS, AF_VSOCK),
    // In a user namespace of its own, a command could drop the mounts that hold folders in place.
    ...[clone, unshare].flatMap((call) => refuseArgument(call, FIRST_ARGUMENT, HAS_BITS, CLONE_NEWUSER)),
    // `keys` is the kernel's store of secrets.
    ...[...keys, IO_URING_SETUP, CLONE3].flatMap((call) => when(EQUALS, call, refuse(ENOSYS))),
    ALLOW,
  ];
  const bytes = Buffer.alloc(8 * program.length);
  program.forEach(([code, skipIfTrue, skipIfFalse, value], index) => {
    bytes.writeUInt16LE(code, 8 * index);
    bytes.set([skipIfTrue, skipIfFalse], 8 * index + 2);
    bytes.writeUInt32LE(value, 8 * index + 4);
  });
  return bytes;
}
