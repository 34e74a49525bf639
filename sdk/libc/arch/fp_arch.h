/* There are no exception flags and no other rounding mode, so libm need not pin any operation. */
#pragma once

#define fp_barrierf(value) ((float)(value))
#define fp_barrier(value) ((double)(value))
#define fp_barrierl(value) ((long double)(value))
#define fp_force_evalf(value) ((void)(value))
#define fp_force_eval(value) ((void)(value))
#define fp_force_evall(value) ((void)(value))
