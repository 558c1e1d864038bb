#include "cli/commands.h"
#include "util/log.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// If a standard descriptor were closed, a device would get its number and receive our output.
static void open_standard_descriptors(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

static int run_command(const struct config *config) {
    static int (*const commands[COMMAND_COUNT])(const struct config *) = {
        [COMMAND_SHOW] = run_show,
        [COMMAND_BENCH] = run_bench,
        [COMMAND_COMPARE] = run_compare,
        [COMMAND_RENDER] = run_render,
        [COMMAND_CHECK] = run_check,
        [COMMAND_INFO] = run_info,
        [COMMAND_SCREENSHOT] = run_screenshot,
    };
    if (config->help)
        return print_help(config->command);
    if (!config->version)
        return commands[config->command](config);
    puts("kmstri " KMSTRI_VERSION);
    return EXIT_SUCCESS;
}

int main(int, char **argv) {
    open_standard_descriptors();
    static char stderr_buffer[BUFSIZ]; // static, so that logging a crash needs no malloc
    setvbuf(stderr, stderr_buffer, _IOLBF, sizeof stderr_buffer);
    // A failed write must return an error instead of killing the process.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    struct config config;
    struct error error = {};
    if (!config_parse(&config, argv, &error))
        return report_failure(&error, EXIT_USAGE);
    log_set_verbose(config.verbose);
    int status = run_command(&config);
    config_release(&config);
    if (fflush(stdout) != 0 && status == EXIT_SUCCESS)
        log_fatal("cannot write to standard output: %m");
    return status;
}
