/* A program for gdb to walk through. The tests find lines by the words in their comments. */
#include <pthread.h>
#include <stdio.h>

struct node {
    struct node *next;
    const char *name;
    short weight;
    long long total;
};

struct node last = {NULL, "last", 3, 5000000000};
struct node *chain[2] = {&last, &last};
int never_written[] = {12, 34};
_Thread_local int visits = 100;
static _Thread_local struct node *current;
__attribute__((section("table"), used)) static int first_row = 11, second_row = 22;
extern int __start_table[];
volatile int sink;

__attribute__((noinline)) static void report(const struct node *node, int bonus)
{
    puts(node->name); /* in report */
    sink = node->weight + bonus;
}

static inline __attribute__((always_inline)) int visit(struct node *node, int bonus)
{
    int doubled = bonus * 2;
    report(node, doubled); /* in visit */
    sink = doubled;
    return node->weight + doubled;
}

__attribute__((noinline)) static int walk(struct node *head, int bonus)
{
    int sum = 0;
    for (struct node *each = head; each; each = each->next)
        sum += visit(each, bonus); /* in walk */
    return sum + head->weight + bonus;
}

__attribute__((noinline)) static void pause_thread(void)
{
    sink = visits + current->weight;
}

static void *work(void *node)
{
    visits += 7;
    current = node;
    pause_thread();
    return NULL;
}

int main(int argc, char **argv)
{
    struct node head = {chain[argc - 1], "head", 40, -1};
    visits += argc;
    chain[argc] = NULL;
    __start_table[argc]++;
    int sum = walk(&head, argc + 4); /* in main */
    pthread_t thread;
    pthread_create(&thread, NULL, work, &last); /* after walk */
    pthread_join(thread, NULL);
    return sum != 108 || never_written[1] != 34 || !argv[0];
}
