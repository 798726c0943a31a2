"""The gateway to NVML and to the host's processes."""
