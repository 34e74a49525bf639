/* Enough for a program that finds no user. */
struct passwd {
    char *pw_dir;
};
#define getpwuid(user) ((struct passwd *)0)
#define getuid() 0
