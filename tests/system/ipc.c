#include <fcntl.h>
#include <mqueue.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <time.h>

#include "check.h"

static bool is_recent(time_t moment)
{
    return llabs(moment - time(NULL)) < 100;
}

CHECK(system_v_messages)
{
    static struct {
        long type;
        char text[8000];
    } message = {7, "seven"};
    struct msqid_ds status;
    int queue = OK(msgget(IPC_PRIVATE, 0600));
    OK(msgsnd(queue, &message, sizeof message.text, 0));
    message.type = 3;
    OK(msgsnd(queue, &message, 2, 0));
    OK(msgctl(queue, IPC_STAT, &status));
    EQUAL(status.msg_qnum, 2);
    EQUAL(status.msg_lspid, getpid());
    TRUE(is_recent(status.msg_stime));
    status.msg_perm.mode = 0640;
    status.msg_qbytes = 9000;
    OK(msgctl(queue, IPC_SET, &status));
    OK(msgctl(queue, IPC_STAT, &status));
    EQUAL(status.msg_perm.mode * 10000 + status.msg_qbytes, 0640 * 10000 + 9000);
    memset(&message, 0, sizeof message);
    EQUAL(msgrcv(queue, &message, sizeof message.text, -5, 0), 2);
    EQUAL(message.type, 3);
    EQUAL_STRINGS(message.text, "se");
    FAILS(msgrcv(queue, &message, sizeof message.text, -5, IPC_NOWAIT), ENOMSG);
    EQUAL(msgrcv(queue, &message, sizeof message.text, 0, 0), sizeof message.text);
    OK(msgctl(queue, IPC_RMID, NULL));
}

CHECK(system_v_semaphores)
{
    unsigned short values[] = {1, 2, 3};
    int set = OK(semget(IPC_PRIVATE, COUNT_OF(values), 0600));
    OK(semctl(set, 0, SETALL, values));
    OK(semctl(set, 2, SETVAL, 9));
    OK(semop(set, &(struct sembuf){1, -2, 0}, 1));
    FAILS(semtimedop(set, &(struct sembuf){1, -1, 0}, 1, &(struct timespec){0, 1000000}), EAGAIN);
    OK(semctl(set, 0, GETALL, values));
    EQUAL(values[0] * 100 + values[1] * 10 + values[2], 109);
    OK(semctl(set, 0, IPC_RMID));
}

CHECK(system_v_semaphore_status)
{
    struct semid_ds status = {0};
    int set = OK(semget(IPC_PRIVATE, 3, 0600));
    int result = semctl(set, 0, IPC_STAT, &status);
    OK(semctl(set, 0, IPC_RMID));
    OK(result);
    EQUAL(status.sem_nsems, 3);
    TRUE(is_recent(status.sem_ctime));
}

CHECK(system_v_memory)
{
    enum { SIZE = 100 << 20 };
    struct shmid_ds status;
    int segment = OK(shmget(IPC_PRIVATE, SIZE, SHM_NORESERVE | 0600));
    char *first = shmat(segment, NULL, 0);
    OK(shmctl(segment, IPC_RMID, NULL));
    TRUE(first != (void *)-1);
    for (int i = 0; i < 50; i++) {
        char *second = shmat(segment, NULL, SHM_RDONLY);
        TRUE(second != (void *)-1);
        first[SIZE - 1] = (char)i;
        EQUAL(((volatile char *)second)[SIZE - 1], i);
        OK(shmdt(second));
    }
    OK(shmctl(segment, IPC_STAT, &status));
    EQUAL(status.shm_segsz, SIZE);
    EQUAL(status.shm_nattch, 1);
    EQUAL(status.shm_cpid, getpid());
    TRUE(is_recent(status.shm_atime));
}

/* shmdt leaves what has been mapped over the segment, so nothing else may be put there. */
CHECK(mapping_over_a_segment)
{
    enum { SIZE = 300 << 20, WRITABLE = PROT_READ | PROT_WRITE };
    size_t page = getpagesize();
    char *small = map_private(2 * page);
    int segment = OK(shmget(IPC_PRIVATE, SIZE, SHM_NORESERVE | 0600));
    char *attached = shmat(segment, NULL, 0), *kept = attached + SIZE / 2;
    OK(shmctl(segment, IPC_RMID, NULL));
    TRUE(mmap(kept, page, WRITABLE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == kept);
    *kept = 'k';
    OK(shmdt(attached));
    TRUE(mmap(kept, page, WRITABLE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0)
         != kept);
    TRUE(mremap(small, page, SIZE, MREMAP_MAYMOVE) != MAP_FAILED);
    EQUAL(*(volatile char *)kept, 'k');
}

CHECK(posix_queues)
{
    char name[32], text[16];
    unsigned priority;
    struct mq_attr attributes = {.mq_maxmsg = 2, .mq_msgsize = sizeof text};
    sprintf(name, "/pexe-check-%d", (int)getpid());
    mqd_t queue = OK(mq_open(name, O_CREAT | O_EXCL | O_RDWR, 0600, &attributes));
    OK(mq_unlink(name));
    FAILS(mq_timedreceive(queue, text, sizeof text, NULL, &(struct timespec){1, 0}), ETIMEDOUT);
    OK(mq_send(queue, "low", 4, 1));
    OK(mq_send(queue, "high", 5, 9));
    OK(mq_getattr(queue, &attributes));
    EQUAL(attributes.mq_curmsgs * 100 + attributes.mq_msgsize, 216);
    EQUAL(mq_receive(queue, text, sizeof text, &priority), 5);
    EQUAL(priority, 9);
}
