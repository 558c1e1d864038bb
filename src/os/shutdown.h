// Shutdown on SIGINT, SIGTERM, or SIGHUP unless that is ignored, as under nohup.
//
// One frame of a heavy shader can block the event loop, and the cleanup, for minutes. So the
// process exits at once 3 s after a request, or at another signal that comes 1 s or more after it.
#pragma once

// Installs the handlers. Returns a descriptor that is readable once shutdown has been requested.
// `timeout_message`, if not nullptr, makes a forced exit a failure and is printed then.
int shutdown_init(const char *timeout_message);

// Makes SIGHUP a request to reload instead. Returns a descriptor that is readable until the request
// has been read.
int shutdown_make_sighup_reload(void);
void shutdown_read_reload_request(void);

// Acts as the first signal. Any thread may call it.
void request_shutdown(void);

// The timeout alone, around a request that the main thread must handle or else exit.
void start_shutdown_timeout(void);
void cancel_shutdown_timeout(void);

// Call after the cleanup: writing the results may take longer than the timeout.
void shutdown_finish(void);
