"""The system's count of page faults."""

import sys

if sys.platform == "win32":
    import psutil

    _process = psutil.Process()

    def page_faults() -> int:
        return _process.memory_info().num_page_faults

else:
    import resource

    # Only Linux can count for one thread.
    _WHO = getattr(resource, "RUSAGE_THREAD", resource.RUSAGE_SELF)

    def page_faults() -> int:
        usage = resource.getrusage(_WHO)
        return usage.ru_minflt + usage.ru_majflt
