/* <linux/shm.h> includes this, and the runtime needs nothing from it. */
