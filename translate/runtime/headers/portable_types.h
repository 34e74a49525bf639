/* The input of describe_portable. Each variable NAME here becomes struct portable_NAME. */
#include "linux_headers.h"

extern struct cmsghdr cmsghdr;
extern struct epoll_event epoll_event;
extern struct group_req group_req;
extern struct i2c_msg i2c_msg;
extern struct i2c_rdwr_ioctl_data i2c_rdwr_ioctl_data;
extern struct i2c_smbus_ioctl_data i2c_smbus_ioctl_data;
extern struct ifconf ifconf;
extern struct ifreq ifreq;
extern struct iovec iovec;
extern struct itimerval itimerval;
extern struct mmsghdr mmsghdr;
extern struct mq_attr mq_attr;
extern struct msghdr msghdr;
extern struct msqid64_ds msqid64_ds;
extern struct rtentry rtentry;
extern struct rusage rusage;
extern struct semid64_ds semid64_ds;
extern struct shm_info shm_info;
extern struct shmid64_ds shmid64_ds;
extern struct shminfo64 shminfo64;
extern struct sigaction sigaction;
extern struct sigaltstack sigaltstack;
extern struct sigevent sigevent;
extern struct siginfo siginfo;
extern struct sock_fprog sock_fprog;
extern struct statfs64 statfs64;
extern struct sysinfo sysinfo;
extern struct termios2 termios2;
extern struct __kernel_timex timex;
extern struct tms tms;
