/* Constants for mipsel.S, which cannot include the C headers. mipsel_atomics.c checks them. */
#pragma once

/* Offsets in struct swap_request and struct ucontext. */
#define SWAP_EXPECTED 0
#define SWAP_DESIRED 8
#define SWAP_OLD 16
#define SWAP_OBJECT 24
#define UCONTEXT_PC 32

#define SWAP_UNLOCK_OPERATION 135
#define BLOCK_OPERATION 1
