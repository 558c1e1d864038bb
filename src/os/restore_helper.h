// A child process that runs a cleanup function after this process crashes or gets SIGKILL.
//
// DRM master and evdev grabs end with the process. The terminal's attributes do not, and neither
// does the last KMS state while another process has the device open.
#pragma once

#include <sys/types.h>

// Forks, so call it once, before any thread exists or any device is open. Returns the helper's PID,
// or -1.
pid_t restore_helper_start(void (*restore)(void *data), void *data);

// Stops the helper without running the function. Async-signal-safe.
void restore_helper_stop(pid_t pid);
