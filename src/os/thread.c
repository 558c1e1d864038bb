#include "os/thread.h"

#include "util/macros.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

// Beside a busy frame loop, the thread then gets a quarter of a core.
enum { NICE_INCREMENT = 5 };

// On Linux these calls affect only this thread.
void thread_lower_priority(void) {
    (void)pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){});
    (void)setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, 0) + NICE_INCREMENT);
}
