"""What a new Linux child gives up before it sees any student code.

Landlock lets it read the libraries and write in one folder. The seccomp allowlist closes what
Landlock leaves open: sockets, forks, signals and chmod. Both libraries are imported late, since an
unconfined run must work without them.
"""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import struct
import tempfile
import termios
from collections.abc import Callable
from pathlib import Path

from regretlab.limits import MB, Limits
from regretlab.sandbox import Confinement

NOBODY = 65534
_OPEN_FILES = 64
_SET_PDEATHSIG, _SET_SECCOMP, _SET_NO_NEW_PRIVS, _SECCOMP_FILTER = 1, 22, 38, 2
_CAPABILITIES_V3, _DAC_READ_SEARCH = 0x20080522, 1 << 2
_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_void_p] * 4]

_ALWAYS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 ftruncate fsync fdatasync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir fchdir unlink unlinkat rmdir rename renameat renameat2
    brk mmap munmap mremap mprotect madvise
    futex set_robust_list rseq sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall
    clock_gettime clock_getres gettimeofday time times getrusage
    nanosleep clock_nanosleep pause poll ppoll select pselect6
    getpid gettid getuid geteuid getgid getegid getrandom uname sysinfo exit exit_group
"""
# CLONE_THREAD and CLONE_FILES: a thread with files of its own could hide them from the watchdog.
_THREAD = 0x10000 | 0x400
# No F_SETOWN or F_SETLEASE: both can signal or stall another process.
_FCNTL = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC)
_LOCKS = (fcntl.F_GETLK, fcntl.F_SETLK)  # SQLite needs them, and they never wait


def confinement(
    kind: Confinement,
    limits: Limits,
    scratch: Path | None,
    readable: list[str],
    listable: list[str],
) -> Callable[[], None]:
    """What each child calls. The rules are built here, once, since there are hundreds."""
    steps = [lambda: cap_resources(limits)]
    if kind == "user":
        if scratch:
            scratch.parent.chmod(0o711)
            os.chown(scratch, NOBODY, NOBODY)
        steps.append(_become_nobody)
    if kind != "none":
        steps.append(_drop_capabilities)
    steps.append(die_with_parent)  # a change of user would clear it
    if kind == "landlock":
        steps.append(_file_rules(readable, listable, scratch))
    if kind != "none":
        program = _compiled_filter()
        steps.append(lambda: _load_filter(program))

    def confine() -> None:
        for step in steps:
            step()

    return confine


def _file_rules(
    readable: list[str], listable: list[str], scratch: Path | None
) -> Callable[[], None]:
    from py_landlock import AccessFs as Access
    from py_landlock import abi, landlock_sys

    read, write = Access.READ_FILE | Access.READ_DIR, Access.WRITE_FILE | Access.TRUNCATE
    arrange = Access.MAKE_REG | Access.REMOVE_FILE | Access.MAKE_DIR | Access.REMOVE_DIR
    handled = abi.get_supported_fs(landlock_sys.get_abi_version())
    ruleset = landlock_sys.create_ruleset(landlock_sys.RulesetAttr(handled_access_fs=handled))
    for path, access in (
        *((path, read if Path(path).is_dir() else Access.READ_FILE) for path in readable),
        *((path, Access.READ_DIR) for path in listable),
        (os.devnull, Access.READ_FILE | write),
        *([(str(scratch), read | write | arrange | Access.REFER)] if scratch else []),
    ):
        descriptor = os.open(path, os.O_PATH)
        rule = landlock_sys.PathBeneathAttr(allowed_access=access & handled, parent_fd=descriptor)
        landlock_sys.add_rule(ruleset, rule)
        os.close(descriptor)

    def enforce() -> None:
        # scikit-learn finds its libraries there. It stays open, or the kernel may forget the rule.
        own = os.open("/proc/self/maps", os.O_PATH)
        rule = landlock_sys.PathBeneathAttr(allowed_access=Access.READ_FILE, parent_fd=own)
        landlock_sys.add_rule(ruleset, rule)
        landlock_sys.restrict_self(ruleset, None)
        os.close(ruleset)

    return enforce


def _compiled_filter() -> bytes:
    """The filter as BPF, so that each child loads it without compiling it again."""
    import pyseccomp as seccomp
    from pyseccomp import ALLOW, EQ, MASKED_EQ, Arg

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in _ALWAYS.split():
        rules.add_rule(ALLOW, name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Early Landlock lets O_RDONLY | O_TRUNC empty any file that may be read.
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    for name, mode in (("mkdir", 1), ("mkdirat", 2)):
        # A folder that its owner cannot list would hide its files from the disk limit.
        rules.add_rule(ALLOW, name, Arg(mode, MASKED_EQ, 0o700, 0o700))
    for command in (*_FCNTL, *_LOCKS):
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for request in (termios.TCGETS, termios.FIOCLEX):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, request))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # read its own limits
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _THREAD, _THREAD))
    # seccomp cannot see clone3's flags; ENOSYS makes the C library use clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    with tempfile.TemporaryFile() as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()


def cap_resources(limits: Limits) -> None:
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for which, cap in (
        (resource.RLIMIT_AS, in_use + limits.memory_mb * MB),
        (resource.RLIMIT_FSIZE, limits.disk_mb * MB),
        (resource.RLIMIT_NOFILE, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(which)[1]
        allowed = int(cap) if hard == resource.RLIM_INFINITY else min(int(cap), hard)
        resource.setrlimit(which, (allowed, allowed))


def die_with_parent() -> None:
    _check(_libc.prctl(_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))


def _become_nobody() -> None:
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def _drop_capabilities() -> None:
    """Root keeps only the right to read, since Python may live in another user's home."""
    kept = _DAC_READ_SEARCH if _has(_DAC_READ_SEARCH) else 0
    _check(_libc.capset(_capability_header(), struct.pack("6I", kept, kept, 0, 0, 0, 0)))
    _check(_libc.prctl(_SET_NO_NEW_PRIVS, 1, 0, 0, 0))


def _load_filter(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    _check(_libc.prctl(_SET_SECCOMP, _SECCOMP_FILTER, header, 0, 0))


def _has(capability: int) -> bool:
    held = ctypes.create_string_buffer(24)
    _check(_libc.capget(_capability_header(), held))
    return bool(struct.unpack_from("I", held)[0] & capability)


def _capability_header() -> ctypes.Array[ctypes.c_char]:
    return ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITIES_V3, 0))


def _check(status: int) -> None:
    if status != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
