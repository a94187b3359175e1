// Included before a generated program, so that clang's build of it stops exactly where Toy must.
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

// A sanitizer's trap ends the program as a run-time error does.
static void stop(int signal_number) {
    fflush(stdout);
    _exit(101);
}

__attribute__((constructor)) static void catch_traps(void) {
    signal(SIGILL, stop);
    signal(SIGTRAP, stop);
}

// The sanitizers do not know an array parameter's length, and some uses get away with one past the end.
static long at(long index, long length) {
    if (index < 0 || index >= length) __builtin_trap();
    return index;
}

// An argument must be at least as long as its sized parameter says.
static int at_most(int size, long length) {
    if (size > length) __builtin_trap();
    return size;
}

// C leaves INT_MIN % -1 undefined. In Toy it is 0, like any other remainder by 1 or -1.
#define modulus(value) ({ __auto_type divisor = +(value); (long)divisor == -1 ? 1 : divisor; })
