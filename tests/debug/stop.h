/* The tests stop in this function and look at its caller, whatever order the code there is in. */
#pragma once

extern volatile int sink;

void stop(void);
void add_to(int *total, int amount);
