/* struct pthread is at the thread pointer, and thread-local variables are below it. */
#pragma once

#define __get_tp() __builtin_thread_pointer()

#ifndef off
#error "struct pthread is laid out by the pthread_impl.h in this folder"
#endif
