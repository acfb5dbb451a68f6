"""A program that reads an SVG on stdin and writes a PNG on stdout. Its arguments are the size, and its seconds to live.

The renderer cannot be interrupted, and some files crash it, so it has this process to itself. It is run by its path,
and starts quickly because it imports nothing of Sketchlift.
"""

import faulthandler
import sys
import threading

import resvg_py

_STACK = 64 << 20  # The renderer takes some 40 KiB for each group within a group.
_MOST_MEMORY = 2 << 30


def render(size: int) -> None:
    text = sys.stdin.buffer.read().decode()
    pixels = resvg_py.svg_to_bytes(text, width=size, height=size, dpi=96, skip_system_fonts=True)
    sys.stdout.buffer.write(bytes(pixels))


if __name__ == "__main__":
    # This timer needs neither the interpreter's lock nor a living parent.
    faulthandler.dump_traceback_later(float(sys.argv[2]), exit=True)
    if sys.platform == "linux":
        import resource

        limits = (_MOST_MEMORY, *resource.getrlimit(resource.RLIMIT_DATA))
        resource.setrlimit(resource.RLIMIT_DATA, (min(limit for limit in limits if limit > 0),) * 2)
    threading.stack_size(_STACK)
    (thread := threading.Thread(target=render, args=[int(sys.argv[1])])).start()
    thread.join()
