"""How libraries, kernels and schedulers word their failures. The first sign that matches wins."""

from runtop.parsers.notices.sign import Sign

_MEMORY = (
    Sign(
        "oom",
        "oom|oomkill",
        r"detected \d+ oom[-_]kill|\bOOMKilled\b(?!\W+false)|oom-kill(?:er)?:",
        "host",
        True,
    ),
    Sign("oom", "out of memory", r"task \d[\d,-]*: out of memory|out of memory: kill", "host", True),
    Sign("oom", "out_of_memory", r"(?-i:(?<!\w)OUT_OF_MEMORY\b)", "host", True),
    Sign(
        "oom",
        "memlimit|exceeded|on memory|on resource",
        r"TERM_MEMLIMIT|exceeded (?:job|step) memory limit|job killed: v?mem\b|exceeded memory limit"
        r"|killed due to the node running low on memory|low on resource: memory",
        "host",
        True,
    ),
    Sign("oom", "shared memory", r"(?:insufficient|out of) shared memory(?! \w)", "shared"),
    Sign("oom", "by signal", r"worker \(pid \d+\) is killed by signal: killed", "host"),
    Sign(
        "oom",
        "alloc|memoryerror",
        r"(?:error: .*|fork: |Errno 12\] |CPUAllocator: )can(?:'t|not) allocate memory(?! in static)"
        r"|std::bad_alloc|(?<![a-z])(?:Array)?MemoryError(?::|$)"
        r"|DefaultCPUAllocator: not enough memory|cannot allocate vector of size",
        "host",
        in_warnings=False,
    ),
    Sign(
        "oom",
        "out of memory|outofmemory|out_of_memory|alloc|exhausted",
        r"\b(?:cuda|hip|xpu|npu|mps backend|gpu)(?: error| failure"
        r"| runtime error)?\W{1,4}(?:\d+\W+)?out of memory"
        r"|OutOfMemoryError(?::|$)|(?:error|failed|failure)\b.*\bout of memory"
        r"|out of memory (?:error|while|on)"
        r"|ran out of memory (?:in|with|on)|OOM when allocating|_STATUS_ALLOC_FAILED|ErrorMemoryAllocation"
        r"|RESOURCE_EXHAUSTED: .*(?:alloc|memory|hbm)|ResourceExhaustedError: (?!.*(?:space|quota))"
        r"|(?:CUDA_ERROR|hipError)_?OUT_?OF_?MEMORY",
        "GPU",
    ),
)

_DISK = (
    Sign(
        "disk_full",
        "no space|h space|quota|disk is full|enospc",
        r"no space left on device|disk quota exceeded|not enough space on the disk|disk is full|\bENOSPC\b",
    ),
    Sign(
        "disk_full",
        "writer failed|unexpected pos",
        r"PytorchStreamWriter failed writing|unexpected pos \d+ vs",
    ),
)

_DEVICE = (
    Sign(
        "device_error",
        "cuda|hip|cublas|cudnn|cusolver|cufft|cusparse|miopen",
        r"\b(?:cuda|hip)(?: runtime| driver| kernel)? (?:error|failure)(?::| \(?\d| ')|\[(?:cuda|hip)\]: \w"
        r"|\b(?:cublas|cudnn|cusolver|cusparse)_STATUS_(?!SUCCESS)[a-z]|cuDNN error:|cuFFT error:"
        r"|miopenStatus\w+Error"
        r"|CUDA_ERROR_(?:ILLEGAL|LAUNCH|ECC|ASSERT|MISALIGNED|HARDWARE|NVLINK|UNKNOWN|CONTEXT)"
        r"|check failed: \w+ == cudaSuccess|cudnn (?:launch failure|failed to initialize)|\bCUDA_ERROR\b",
        in_warnings=False,
    ),
    Sign(
        "device_error",
        "xid|ecc|nvlink|the bus|illegal memory|device-side|access fault|gpu hang|hsa_status|is lost"
        "|core halted",
        r"NVRM: Xid|uncorrectable (?:ECC|NVLink) error|fallen off the bus|illegal memory access was"
        r"|device-side assert triggered|memory access fault by GPU|HW Exception by GPU|HSA_STATUS_ERROR"
        r"|\bGPU is lost|core halted unexpectedly",
    ),
)

_COMMUNICATION = (
    Sign(
        "comm_error",
        "timeout|timed out|stuck",
        r"collective operation time(?:out|d out)|watchdog got stuck"
        r"|timed out waiting \d+ ?ms for (?:send|recv)"
        r"|timed out (?:initializing process group|after \d+ seconds waiting for clients)|barrier timed out"
        r"|error: .*(?:socket timeout|wait timeout after|client socket has timed out)|RendezvousTimeoutError",
        in_warnings=False,
    ),
    Sign(
        "comm_error",
        "by peer|remote|broken pipe|heartbeat|was aborted",
        r"(?:gloo|nccl|c10d|Dist\w+Error).*(?:(?:closed|reset) by peer|broken pipe)|connection closed by peer"
        r"|ncclRemoteError|remote process exited|stopped sending heartbeats|communicator was aborted",
        echo=True,
        in_warnings=False,
    ),
    Sign(
        "comm_error",
        "nccl|rccl|hccl|distback|distnet|diststore|rendezvous|gloo|horovod|mpi_|pass monitored",
        r"\b[nrh]ccl (?:error|failure)(?: in:|:| \d)"
        r"|\bnccl(?:System|Internal|UnhandledCuda|InvalidUsage)Error"
        r"|\bDist(?:Backend|Network|Store)Error:|Rendezvous\w+Error(?::|$)|error: \[\S*gloo/"
        r"|NCCL operation .* failed"
        r"|HorovodInternalError:|an error occurred in MPI_|failed to pass monitoredBarrier",
        in_warnings=False,
    ),
    Sign("comm_error", "got completion", r"NET/IB ?: Got completion .*(?:error|status)"),
)

_SCHEDULERS = (
    Sign(
        "killed",
        "time limit|walltime|runlimit|deadline|wallclock",
        r"cancelled (?:at \S+ )?due to time limit|job killed: walltime|TERM_RUNLIMIT"
        r"|reason: +DeadlineExceeded|exceeded hard wallclock time",
        "time limit",
        True,
    ),
    Sign("killed", "preempt", r"cancelled (?:at \S+ )?due to preemption|TERM_PREEMPT", "preemption", True),
    Sign(
        "killed", "due to", r"cancelled (?:at \S+ )?due to (?P<detail>node failure|job requeue)", fatal=True
    ),
    Sign("killed", "n: evicted|s: evicted|  evicted", r"(?:reason|status): +Evicted", "eviction", True),
    Sign(
        "killed",
        "cancelled at|term_",
        r"\bJOB \S+ (?:ON \S+ )?CANCELLED AT|TERM_(?:OWNER|ADMIN)",
        "cancelled",
        True,
    ),
    Sign("killed", "cancelled at", r"\bSTEP \S+ (?:ON \S+ )?CANCELLED AT", "cancelled", True, echo=True),
    Sign(
        "killed",
        "interrupt",
        r"^(?:\^C)*KeyboardInterrupt:?\s*$|(?:detected|caught|received) (?:a )?keyboard ?interrupt"
        r"|(?:training|run) (?:was )?interrupted by (?:the )?user"
        r"|keyboard ?interrupt (?:detected|caught|received)",
        "SIGINT",
        True,
    ),
)

_CRASHES = (
    Sign(
        "crash", "on fault", r"^Fatal Python error: Segm|unexpected segmentation fault", "SIGSEGV", True, True
    ),
    # A script that never began has no traceback.
    Sign("crash", "syntaxerror|indentationerror", r"^(?P<detail>(?:Syntax|Indentation)Error): ", fatal=True),
    Sign(
        "crash",
        ".py: error|open file|loading shared",
        r"^\S+\.py: error: |^(?:\S*python\S*: )?(?:can't open file '|error while loading shared)",
        fatal=True,
    ),
    Sign(
        "crash",
        "fatal|terminate called|check failed|panicked|execution halted|exception in thread",
        r"^Fatal Python error: |^terminate called (?:after|without)|^F\d{4} [\d:.]+ .*Check failed"
        r"|: F \S+:\d+\] |^thread '.*' panicked at|^Execution halted|^Exception in thread \"main\"",
        fatal=True,
        echo=True,
    ),
)

_NUMBERS = (
    Sign("overflow", "loss scale", r"loss scale already at minimum|minimum loss scale reached", "minimum"),
    Sign(
        "overflow",
        "overflow",
        r"overflow.*(?:reducing|loss scale)(?: loss scale)? to:? (?P<detail>\d[\d.e+-]*)",
    ),
    Sign("overflow", "overflow", r"overflow\W+(?:detected|rank \d+ )?.*(?:skipping|ignoring)"),
    Sign(
        "nonfinite",
        "nan|nans|inf|finite|invalid loss",
        r"\bloss(?: value)? (?:is|became|was|went|has become|turned) (?:nan|-?inf(?:inite)?|not finite"
        r"|non-?finite)\b"
        r"|\b(?:nan|non-?finite)(?:(?: or |/)inf\w*)? (?:training )?loss\b(?! ?[:=] ?(?:false|true|0))"
        r"|\bnans?(?:(?: or |/)infs?)? (?:(?:detected|found|encountered) )?in (?:\w+ ){0,3}loss\b"
        r"|\binvalid loss, terminating|diverged with loss = nan|loss.* is nan or inf",
        "loss",
    ),
    Sign(
        "nonfinite",
        "nan|nans|inf|finite|invalid loss",
        r"\bgrad(?:ient)?s?(?:[ _]norm)? (?:is|are|contains?) (?:nan|inf|non-?finite|not finite)\b"
        r"|\b(?:nan|non-?finite)(?:(?: or |/)inf)? (?:(?:detected"
        r"|found) )?(?:in )?(?:local )?grad(?:ient)?s?\b"
        r"|norm .* is non-finite",
        "gradients",
    ),
    Sign(
        "nonfinite",
        "nan|nans|inf detected",
        r"returned nan values|tensor had nan values|\b(?:nan|inf) detected in output of"
        r"|error: .*(?:contains?|found|encountered|detected)\b.*\bnans?\b"
        r"|error: .*\bnans?\b.* (?:found|encountered|detected)|invalid value \(nan\) encountered",
        "a tensor",
    ),
)

FAILURES = (*_MEMORY, *_DISK, *_DEVICE, *_COMMUNICATION, *_SCHEDULERS, *_NUMBERS, *_CRASHES)
