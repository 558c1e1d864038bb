// Which virtual terminal is active. Reading it needs no VT of our own and no privilege.
#pragma once

// A descriptor for event_source_init_sysfs; -1 if the kernel has no VTs.
int vt_open_active_file(void);

// The active VT's number, or 0.
int vt_get_active(int fd);
