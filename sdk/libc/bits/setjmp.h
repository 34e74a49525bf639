/* Room for the registers of any CPU. Only the device knows what is in it. */
typedef unsigned long long __jmp_buf[64];
