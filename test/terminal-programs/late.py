"""It waits for a line at each prompt. After "last", it arranges to print "Late." in the way that its argument names."""

import ctypes
import os
import select
import signal
import subprocess
import sys
import termios
import threading
import time

HOW, SECONDS = sys.argv[1], float(sys.argv[2])
SLEEPER = f"sleep {SECONDS}; echo Late."
LIBC = ctypes.CDLL(None)


def late(*_):
    os.write(1, b"Late.\n")


def alarm():
    signal.signal(signal.SIGALRM, late)
    signal.setitimer(signal.ITIMER_REAL, SECONDS)


def posix_timer():
    signal.signal(signal.SIGUSR1, late)
    timer, event = ctypes.c_void_p(), (ctypes.c_int * 16)(0, 0, signal.SIGUSR1)
    LIBC.timer_create(time.CLOCK_MONOTONIC, event, ctypes.byref(timer))
    LIBC.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, int(SECONDS), 0), None)


def timer_file():
    timer = LIBC.timerfd_create(time.CLOCK_MONOTONIC, 0)
    LIBC.timerfd_settime(timer, 0, (ctypes.c_long * 4)(0, 0, int(SECONDS), 0), None)
    os.write(1, b"> ")
    select.select([0, timer], [], [])
    late()
    os.close(timer)
    os.read(0, 100)


def timed_read():
    modes = termios.tcgetattr(0)
    modes[3] &= ~termios.ICANON
    modes[6][termios.VMIN], modes[6][termios.VTIME] = 0, min(255, int(SECONDS * 10))
    termios.tcsetattr(0, termios.TCSANOW, modes)
    os.write(1, b"> ")
    os.read(0, 100)
    late()
    sys.exit()


def pages():
    """The first thread reads the key for the pager."""
    threading.Timer(SECONDS, os.write, [1, b"\nPage one.\n[MORE]"]).start()
    os.write(1, b"> ")
    os.read(0, 100)
    late()


def heir():
    subprocess.Popen(SLEEPER, shell=True)
    os._exit(0)


WAYS = {
    "nothing": lambda: None,
    "parked thread": lambda: threading.Thread(target=threading.Event().wait, daemon=True).start(),
    "waiting child": lambda: subprocess.Popen("cat", stdin=subprocess.PIPE),
    "ended child": lambda: subprocess.Popen("true"),
    "thread": lambda: threading.Timer(SECONDS, late).start(),
    "orphan": lambda: subprocess.run(f"({SLEEPER}) &", shell=True, env={"PATH": os.defpath}),
    "daemon": lambda: subprocess.run(f"({SLEEPER}) &", shell=True, start_new_session=True),
    "heir": heir,
    "alarm": alarm,
    "POSIX timer": posix_timer,
    "timer file": timer_file,
    "timed read": timed_read,
    "pages": pages,
}

while True:
    os.write(1, b"> ")
    line = os.read(0, 100)
    if line in (b"", b"quit\n"):
        break
    kept = WAYS[HOW]() if line == b"last\n" else None
