// The one policy for a user's content that crashes or stalls the GL driver or a font library.
//
// The process cannot continue after that: its heap or a driver thread is in an unknown state. So a
// kiosk executes itself again, with the same PID, and rejects that content. Any other run logs the
// cause and exits with status 1. There is one guard, because signal handlers are process-wide.
#pragma once

#include "util/error.h"

#include <stdint.h>

enum guard_phase { GUARD_LOADING, GUARD_FIRST_FRAME, GUARD_FRAME };

// For a kiosk: enables the timeouts and the restart. `on_restart` must be async-signal-safe.
void content_guard_enable_restart(char **argv, void (*on_restart)(void *data), void *data);

// Starts the monitor thread, which inherits the caller's priority. Naming content does so too.
void content_guard_start(void);

// The calling thread's content is then separate from the main thread's.
void content_guard_attach_loader(void);

// Names the content that this thread's later calls are about; nullptr for a built-in scene, which
// is not guarded.
void content_guard_set_content(const char *name, uint64_t hash);

// Brackets loading, or a frame until its fence signals. Calls may overlap. `drm_fd` is the device
// being drawn on, whose removal is not the content's fault, or -1.
void content_guard_enter(enum guard_phase phase, int drm_fd);
void content_guard_leave(void);

// Fails if the current content has caused a restart.
bool content_guard_check_history(struct error *error);

// So that saving a file again is a retry.
void content_guard_clear_faults(void);
