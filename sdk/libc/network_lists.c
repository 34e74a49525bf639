/* Walks /etc/hosts, /etc/networks and /etc/services. musl's versions find nothing. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 40 };

struct list {
    FILE *file;
    char *line;
    size_t line_size;
    char *words[MAX_WORDS + 1]; /* Two or more, then NULL. */
};

static struct list hosts, networks, services;

static void rewind_list(struct list *list)
{
    if (list->file)
        fclose(list->file);
    list->file = NULL;
}

static char **next_entry(struct list *list, const char *path)
{
    static const char spaces[] = " \t\r\n";
    if (!list->file)
        list->file = fopen(path, "re");
    while (list->file && getline(&list->line, &list->line_size, list->file) >= 0) {
        *strchrnul(list->line, '#') = 0;
        size_t count = 0;
        char *rest;
        for (char *word = strtok_r(list->line, spaces, &rest); word && count < MAX_WORDS;
             word = strtok_r(NULL, spaces, &rest))
            list->words[count++] = word;
        list->words[count] = NULL;
        if (count >= 2)
            return list->words;
    }
    return NULL;
}

weak struct hostent *gethostent(void)
{
    static struct hostent host;
    static struct in_addr address;
    static char *addresses[] = {(char *)&address, NULL};
    for (char **words; (words = next_entry(&hosts, "/etc/hosts"));) {
        host = (struct hostent){words[1], words + 2, AF_INET, sizeof address, addresses};
        if (inet_pton(AF_INET, words[0], &address) == 1)
            return &host;
    }
    return NULL;
}

weak struct servent *getservent(void)
{
    static struct servent service;
    for (char **words; (words = next_entry(&services, "/etc/services"));) {
        char *end;
        unsigned long port = strtoul(words[1], &end, 10);
        service = (struct servent){words[0], words + 2, htons(port), end + 1};
        if (end != words[1] && *end == '/' && port <= UINT16_MAX)
            return &service;
    }
    return NULL;
}

/* 10.1 stands for 10.1.0.0. */
static in_addr_t network_number(const char *text)
{
    char full[INET_ADDRSTRLEN + sizeof ".0.0.0"];
    struct in_addr address;
    for (int length = 0; length < sizeof ".0.0.0"; length += strlen(".0")) {
        snprintf(full, sizeof full, "%s%.*s", text, length, ".0.0.0");
        if (inet_pton(AF_INET, full, &address) == 1)
            return ntohl(address.s_addr);
    }
    return INADDR_NONE;
}

static struct netent *next_network(struct list *list)
{
    static struct netent network;
    char **words = next_entry(list, "/etc/networks");
    if (!words)
        return NULL;
    network = (struct netent){words[0], words + 2, AF_INET, network_number(words[1])};
    return &network;
}

static int has_name(const struct netent *network, const char *name)
{
    for (char **alias = network->n_aliases; *alias; alias++)
        if (!strcasecmp(*alias, name))
            return 1;
    return !strcasecmp(network->n_name, name);
}

/* By name, or by number if there is none. It leaves the place of getnetent alone. */
static struct netent *find_network(const char *name, uint32_t number)
{
    static struct list search;
    struct netent *network;
    do
        network = next_network(&search);
    while (network && !(name ? has_name(network, name) : network->n_net == number));
    rewind_list(&search);
    return network;
}

weak struct netent *getnetent(void)
{
    return next_network(&networks);
}

weak struct netent *getnetbyname(const char *name)
{
    return find_network(name, 0);
}

weak struct netent *getnetbyaddr(uint32_t number, int family)
{
    return family == AF_INET || family == AF_UNSPEC ? find_network(NULL, number) : NULL;
}

#define DEFINE_REWINDING(name, list)                                                               \
    weak void set##name##ent(int stays_open)                                                       \
    {                                                                                              \
        rewind_list(&list);                                                                        \
    }                                                                                              \
    weak void end##name##ent(void)                                                                 \
    {                                                                                              \
        rewind_list(&list);                                                                        \
    }

DEFINE_REWINDING(host, hosts)
DEFINE_REWINDING(net, networks)
DEFINE_REWINDING(serv, services)
