// Background threads that must not delay the frame loop.
#pragma once

// Gives the calling thread about 10% of a contended core, and no preemption when it wakes. It
// cannot be undone without privileges.
void thread_lower_priority(void);
