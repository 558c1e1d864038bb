#include "os/restore_helper.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void wait_for_parent_exit(int parent_pidfd) {
    sigset_t all_signals;
    sigfillset(&all_signals);
    sigprocmask(SIG_BLOCK, &all_signals, nullptr);
    // With another name, "killall -9 kmstri" and "pidof kmstri" do not match the helper.
    prctl(PR_SET_NAME, "restore-helper");
    strncpy(program_invocation_name, "helper", strlen(program_invocation_name));
    // Unlike a pipe, a pidfd is ready only after every thread has exited and closed the device.
    poll(&(struct pollfd){parent_pidfd, POLLIN, 0}, 1, -1);
}

pid_t restore_helper_start(void (*restore)(void *data), void *data) {
    int pidfd = (int)syscall(SYS_pidfd_open, getpid(), 0);
    if (pidfd < 0)
        return -1;
    pid_t pid = fork();
    if (pid == 0) {
        wait_for_parent_exit(pidfd);
        restore(data);
        _exit(0);
    }
    close(pidfd);
    return pid;
}

void restore_helper_stop(pid_t pid) {
    if (pid > 0 && kill(pid, SIGKILL) == 0)
        waitpid(pid, nullptr, 0);
}
