#include <pty.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <utmp.h>

#include "check.h"

static int master, slave;

/* The system's own stty says what the kernel understood. */
static bool stty_shows(const char *get_setting)
{
    char command[128];
    snprintf(command, sizeof command, "stty -a <&%d | grep -qF -e '%s'", slave, get_setting);
    return system(command) == 0;
}

CHECK(terminal_modes)
{
    struct termios modes, back = {0};
    struct winsize size;
    OK(openpty(&master, &slave, NULL, NULL, &(struct winsize){.ws_row = 30, .ws_col = 90}));
    TRUE(isatty(slave) && !isatty(create_temporary_file()));
    OK(ioctl(master, TIOCGWINSZ, &size));
    EQUAL(size.ws_row * 100 + size.ws_col, 3090);
    OK(tcgetattr(slave, &modes));
    EQUAL(modes.c_cc[VEOF], 4);
    EQUAL(modes.c_lflag & (IEXTEN | TOSTOP | ICANON), IEXTEN | ICANON);

    modes.c_lflag = (modes.c_lflag & ~(IEXTEN | ICANON)) | TOSTOP;
    modes.c_cc[VMIN] = 3;
    modes.c_cc[VEOF] = 5;
    modes.c_cc[VEOL] = 6;
    OK(cfsetspeed(&modes, B115200));
    OK(tcsetattr(slave, TCSAFLUSH, &modes));
    const char *shown[] = {" -iexten", " tostop", "min = 3", "eof = ^E", "eol = ^F", "115200"};
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        TRUE(stty_shows(shown[i]));
    OK(tcgetattr(slave, &back));
    EQUAL(back.c_lflag, modes.c_lflag);
    EQUAL(memcmp(back.c_cc, modes.c_cc, VEOL2 + 1), 0);
    OK(tcdrain(slave));
    OK(tcflush(slave, TCIOFLUSH));
}

static void type_interrupt(void)
{
    OK(login_tty(slave));
    EQUAL(tcgetpgrp(0), getpid());
    signal(SIGINT, SIG_DFL);
    EQUAL(write(master, "\3", 1), 1);
    sleep(100);
}

CHECK(controlling_terminal)
{
    OK(openpty(&master, &slave, NULL, NULL, NULL));
    EQUAL(WTERMSIG(run_in_child(type_interrupt)), SIGINT);
}
