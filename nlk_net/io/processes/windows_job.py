"""A Windows job object, which the standard library does not offer."""

import ctypes
import sys

assert sys.platform == "win32"

from ctypes import wintypes  # noqa: E402

import psutil  # noqa: E402

_EXTENDED_LIMIT_INFORMATION = 9
_LIMIT_KILL_ON_JOB_CLOSE = 0x2000
_PROCESS_TERMINATE = 0x1
_PROCESS_SET_QUOTA = 0x100


class _BasicLimits(ctypes.Structure):
    """The Windows structure `JOBOBJECT_BASIC_LIMIT_INFORMATION`."""

    _fields_ = (
        ("PerProcessUserTimeLimit", ctypes.c_int64),
        ("PerJobUserTimeLimit", ctypes.c_int64),
        ("LimitFlags", wintypes.DWORD),
        ("MinimumWorkingSetSize", ctypes.c_size_t),
        ("MaximumWorkingSetSize", ctypes.c_size_t),
        ("ActiveProcessLimit", wintypes.DWORD),
        ("Affinity", ctypes.c_size_t),
        ("PriorityClass", wintypes.DWORD),
        ("SchedulingClass", wintypes.DWORD),
    )


class _ExtendedLimits(ctypes.Structure):
    """The Windows structure `JOBOBJECT_EXTENDED_LIMIT_INFORMATION`."""

    _fields_ = (
        ("BasicLimitInformation", _BasicLimits),
        ("IoInfo", ctypes.c_uint64 * 6),
        ("ProcessMemoryLimit", ctypes.c_size_t),
        ("JobMemoryLimit", ctypes.c_size_t),
        ("PeakProcessMemoryUsed", ctypes.c_size_t),
        ("PeakJobMemoryUsed", ctypes.c_size_t),
    )


_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = wintypes.HANDLE
_kernel32.OpenProcess.restype = wintypes.HANDLE


class Job:
    """A set of processes, which their children join. They are killed when the job is closed."""

    def __init__(self) -> None:
        self._handle: wintypes.HANDLE | None = wintypes.HANDLE(
            _checked(_kernel32.CreateJobObjectW(None, None))
        )
        limits = _ExtendedLimits()
        limits.BasicLimitInformation.LimitFlags = _LIMIT_KILL_ON_JOB_CLOSE
        succeeded = _kernel32.SetInformationJobObject(
            self._handle, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        _checked(succeeded)

    def add_and_resume(self, pid: int) -> None:
        """Take in a process that was created suspended, and let it run. Raises `OSError`."""
        access = _PROCESS_TERMINATE | _PROCESS_SET_QUOTA
        process = wintypes.HANDLE(_checked(_kernel32.OpenProcess(access, False, pid)))
        try:
            _checked(_kernel32.AssignProcessToJobObject(self._handle, process))
            psutil.Process(pid).resume()
        except psutil.Error as error:
            raise OSError(str(error)) from error
        finally:
            _kernel32.CloseHandle(process)

    def close(self) -> None:
        if self._handle:
            # Closing alone would kill them too, but with the status 0, as if all had gone well.
            _kernel32.TerminateJobObject(self._handle, 1)
            _kernel32.CloseHandle(self._handle)
            self._handle = None


def _checked(result: int | None) -> int:
    """Return the result of a Windows call, or raise `OSError` if it says that the call failed."""
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
