"""Logs written for the tests."""


def missing_header(header="openssl/ssl.h", home="/home/ana", pid=4120):
    return f"""\
[ 40%] Building CXX object src/CMakeFiles/relay.dir/tls.cpp.o
In file included from {home}/relay/src/tls.cpp:3:
{home}/relay/src/tls.h:7:10: fatal error: '{header}' file not found
#include <{header}>
         ^~~~~~~~~~~~~~~
1 error generated.
E40021: [PID: {pid}] 2026-01-09-11:20:31.002.417 Failed to compile Op [Relay{pid}].
make[2]: *** [src/CMakeFiles/relay.dir/build.make:76: tls.cpp.o] Error 1
"""


def missing_module(module="yaml", home="/srv/app"):
    return f"""\
Traceback (most recent call last):
  File "{home}/jobs/__init__.py", line 2, in <module>
    import {module}
ModuleNotFoundError: No module named '{module}'
"""


DISK_FULL = """\
2026-02-01 03:00:02 INFO starting the nightly export
2026-02-01 03:04:47 ERROR could not write block 8812 of the archive: No space left on device
2026-02-01 03:04:47 ERROR export failed
"""

HEALTHY = """\
2026-02-01 03:00:02 INFO starting the nightly export
2026-02-01 03:00:03 WARNING the --fast option is deprecated
2026-02-01 03:04:47 INFO export finished with 0 errors
"""
