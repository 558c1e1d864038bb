// --help. The shell completion parses this output.
#include "cli/commands.h"

#include "config/table.h"

#include <stdio.h>

enum { OPTION_WIDTH = 22 };

static void print_commands(void) {
    puts("Usage: kmstri [COMMAND] [OPTION]...\n"
         "An animated triangle directly on DRM/KMS: a kiosk, a display test and a benchmark.\n");
    for (int i = 0; i < COMMAND_COUNT; i++) {
        char usage[64];
        snprintf(usage, sizeof usage, "%s %s", command_specs[i].name,
                 command_specs[i].operand_names);
        printf("  kmstri %-25s %s\n", usage, command_specs[i].help);
    }
}

static void print_option(const struct option_spec *spec) {
    char usage[192], letter[] = {'-', spec->letter, ',', '\0'};
    int length =
        snprintf(usage, sizeof usage, "--%s %s", spec->name, option_get_value_name(spec).text);
    printf("  %3s %-*s", spec->letter ? letter : "", OPTION_WIDTH, usage);
    if (length > OPTION_WIDTH)
        printf("\n      %*s", OPTION_WIDTH, "");
    printf(" %s\n", spec->help);
}

int print_help(enum command command) {
    const struct command_spec *usage = &command_specs[command];
    if (command == COMMAND_SHOW)
        print_commands();
    else
        printf("Usage: kmstri %s [OPTION]... %s\n%s.\n", usage->name, usage->operand_names,
               usage->help);
    const char *section = nullptr;
    for (int i = 0; i < OPTION_SPEC_COUNT; i++) {
        section = option_specs[i].section ?: section;
        if (command != COMMAND_SHOW && !(option_specs[i].commands >> command & 1))
            continue;
        if (section)
            printf("\n%s:\n", section);
        section = nullptr;
        print_option(&option_specs[i]);
    }
    if (command == COMMAND_SHOW)
        puts("\nKeys: Esc or q quits, h toggles the HUD, digits and Space select the scene.\n"
             "Exit status: 0 success, 1 failure, 2 invalid usage, 3 over budget or a regression.");
    return EXIT_SUCCESS;
}
