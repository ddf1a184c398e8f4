"""The machine: device, precision, kernels, threads, executors, progress, the hub and params."""
