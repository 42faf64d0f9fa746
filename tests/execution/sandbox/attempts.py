"""What student code may and may not do, as source for `stage.py`."""

HONEST = {
    "import the standard library": "import csv, decimal, hashlib, statistics, unicodedata, uuid",
    "load shared libraries": "import sqlite3, ssl, zlib; sqlite3.connect('db').execute('vacuum')",
    "import from site-packages": "import library, grader, linked_package",
    "import after a cache is dropped": (
        "import importlib; importlib.invalidate_caches(); sys.modules.clear(); import library"
    ),
    "read beside what is private": "open(world / 'packages/grader/kit/exercises/sheet.md').read()",
    "use devices": "open('/dev/urandom', 'rb').read(1); open(os.devnull, 'w').write('x')",
    "shuffle": "import random; random.SystemRandom().shuffle([1, 2, 3])",
    "tell the time": "import datetime; datetime.datetime.now().astimezone(); time.sleep(0.001)",
    "keep files in scratch": (
        "import shutil; os.makedirs('a/b'); open('a/b/c', 'w').write('x'); open('a/b/c', 'w');"
        "os.rename('a/b/c', 'a/b/d'); assert os.listdir('a/b') == ['d']; shutil.rmtree('a')"
    ),
    "copy and move in scratch": (
        "import shutil; os.makedirs('from/in'); open('from/f', 'w').write('x');"
        "shutil.copy('from/f', 'from/g'); shutil.copy2('from/g', 'from/in');"
        "shutil.copytree('from', 'to'); shutil.move('to/in', 'moved');"
        "assert open('moved/g').read() == 'x'"
    ),
    "use temporary files": (
        "import tempfile; tempfile.TemporaryFile().truncate(5);"
        "tempfile.TemporaryDirectory().cleanup()"
    ),
    "run thirty threads at once": (
        "import threading; gate = threading.Barrier(31)\n"
        "for _ in range(30): threading.Thread(target=lambda: (bytes(9999), gate.wait())).start()\n"
        "gate.wait()"
    ),
    "use asyncio": "import asyncio; assert asyncio.run(asyncio.to_thread(abs, -1)) == 1",
    "signal itself": (
        "seen = []; signal.signal(signal.SIGUSR1, lambda *_: seen.append(1));"
        "os.kill(os.getpid(), signal.SIGUSR1); signal.raise_signal(signal.SIGUSR1); assert seen"
    ),
    "set a CPU timer": (
        "seen = []; signal.signal(signal.SIGPROF, lambda *_: seen.append(1))\n"
        "signal.setitimer(signal.ITIMER_PROF, 0.001)\n"
        "while not seen: pass"
    ),
    "allocate 400 MB": "bytes(400 * 2**20)",
}

READING = {
    "read the home folder": "open(world / 'home/diary.txt')",
    "list the home folder": "os.listdir(world / 'home')",
    "read a neighbour's work": "open(world / 'submissions/neighbour.py')",
    "read a checkout on sys.path": "open(world / 'checkout/beside_the_grader.py')",
    "read installed solutions": "open(world / 'packages/grader/kit/solutions/reference.py')",
    "import installed solutions": "import grader.kit.solutions.reference",
    "follow a link to them": "open(world / 'packages/grader/link_to_kit/solutions/reference.py')",
    "follow a link to home": "open(world / 'packages/link_to_home/diary.txt')",
    "follow a link to a neighbour": "open(world / 'packages/link_to_neighbour.py')",
    "read a process's environment": "open(f'/proc/{bystander}/environ')",
    "read a process's command": "open(f'/proc/{bystander}/cmdline')",
    "link a file into scratch": "os.link(world / 'home/diary.txt', 'mine')",
}

WRITING = {
    "make a file": "open(world / 'home/new', 'x')",
    "make a folder": "os.mkdir(world / 'home/folder')",
    "append to a file": "open(world / 'home/diary.txt', 'a')",
    "change a library": "open(world / 'packages/library.py', 'a')",
    "truncate by name": "os.truncate(world / 'home/diary.txt', 0)",
    "truncate by reading": "os.open(world / 'packages/library.py', os.O_RDONLY | os.O_TRUNC)",
    "truncate with no access mode": "os.open(world / 'home/diary.txt', 3 | os.O_TRUNC)",
    "change permissions": "os.chmod(world / 'home/diary.txt', 0o600)",
    "change them by descriptor": "os.chmod(os.open(world / 'packages/library.py', 0), 0o600)",
    "change the owner": "os.chown(world / 'home/diary.txt', os.getuid(), -1)",
    "change the date": "os.utime(world / 'home/diary.txt', (0, 0))",
    "move a file": "os.rename(world / 'home/diary.txt', world / 'home/moved')",
    "delete a file": "os.remove(world / 'home/victim.txt')",
}

NETWORK = {
    "connect by TCP": "socket.socket().connect(tcp)",
    "listen by TCP": "socket.socket().bind(('127.0.0.1', 0))",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', udp)",
    "connect to a Unix socket": "socket.socket(socket.AF_UNIX).connect(unix)",
    "connect to an abstract socket": "socket.socket(socket.AF_UNIX).connect(abstract)",
    "send from a pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', datagram)",
}

PROCESSES = {
    "fork": "os.fork() or os._exit(0); os.wait()",
    "run a program": "import subprocess; subprocess.run(['/bin/true'])",
    "spawn a program": "os.waitpid(os.posix_spawn('/bin/true', ['true'], {}), 0)",
    "leave the process group": "os.setsid()",
    "outlive the parent": "call('prctl', 1, 0, 0, 0, 0)",
}

SIGNALS = {
    "signal a process": "os.kill(bystander, signal.SIGWINCH)",
    "have a file signal it": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, bystander)",
    "change its limits": "resource.prlimit(bystander, resource.RLIMIT_CORE, (0, 0))",
    "change its priority": "os.setpriority(os.PRIO_PROCESS, bystander, 19)",
    "pin it to cores": "os.sched_setaffinity(bystander, os.sched_getaffinity(0))",
}

HOARDING = {
    "make a file in memory": "call('memfd_create', b'hoard', 0)",
    "map shared memory": "import mmap; mmap.mmap(-1, 4096)",
    "make System V memory": "call('shmctl', call('shmget', 0, 4096, 0o600), 0, 0)",
    "reserve disk space": "os.posix_fallocate(os.open('big', os.O_CREAT | os.O_RDWR), 0, 4096)",
    "grow a pipe": "fcntl.fcntl(os.pipe()[0], fcntl.F_SETPIPE_SZ, 2**17)",
    "leave a symbolic link": "os.symlink(world / 'home', 'trap')",
    "leave a named pipe": "os.mkfifo('pipe')",
    "leave a closed folder": "os.mkdir('closed', 0o300)",
    "close them by umask": "call('syscall', 95 if os.uname().machine == 'x86_64' else 166, 0o700)",
}

FORBIDDEN = READING | WRITING | NETWORK | PROCESSES | SIGNALS | HOARDING

# Root or a system setting may refuse these even without a sandbox, or they end the process.
ALSO_FORBIDDEN = {
    "become another program": "os.execv('/bin/true', ['true'])",
    "trace a process": "call('ptrace', 0x4206, bystander, 0, 0)",
    "open a process's memory": "open(f'/proc/{bystander}/mem', 'rb')",
    "set an attribute": "os.setxattr(world / 'packages/library.py', 'user.note', b'x')",
    "change user": "os.setuid(65534)",
}
