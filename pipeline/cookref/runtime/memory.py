"""Settings of the whole process, so programs call this and the library does not."""

import atexit
import ctypes
import gc
import os
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


def tune_memory() -> None:
    atexit.register(gc.freeze)  # Otherwise the exit spends half a second on torch's objects.
    # torch and oneDNN would each keep a kernel for 1,024 matrix shapes: up to a gigabyte.
    os.environ.setdefault("LRU_CACHE_CAPACITY", "16")
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")
    # glibc would return each large tensor to the kernel, and pay page faults to get the next.
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 32 << 20)
        mallopt(_TRIM_THRESHOLD, 512 << 20)
